/* A copy of a stream that can be read in any order: in memory while it is small, else in a file that has no name. */
#ifndef CV_WALK_SPOOL_H
#define CV_WALK_SPOOL_H

#include "formats/base/stream.h"

struct cv_spool {
	struct cv_fd_stream file;
	int fd;
};

/**
 * Copies the rest of @in. When @in fails, so does this, but the copy holds the bytes that came. On CV_EOUTPUT there is
 * no copy. Release it in every case.
 */
CV_MUST_CHECK int cv_spool_init(struct cv_spool *spool, struct cv_stream *in, const char *temp_directory,
				struct cv_error *err);
void cv_spool_deinit(struct cv_spool *spool);
#define cv_spool_cleanup cv_spool_deinit

#endif
