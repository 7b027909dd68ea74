/*
 * A compressed member of which any part can be read a second time. While it streams by, the decoder's state is saved
 * at checkpoints. A part is then decoded from the checkpoint before it into a temporary file, and so only once more.
 */
#ifndef CV_WALK_REREAD_H
#define CV_WALK_REREAD_H

#include "formats/container/archive/extent.h"

#define CV_REREAD_MOST_CHECKPOINTS 64

/** The bytes from one saved state to the next. */
struct cv_checkpoint {
	uint64_t start;
	uint64_t cached_end;	     /* the temporary file has the bytes from @start to here */
	struct cv_decoder_mark mark; /* at @cached_end */
	struct cv_error *error;	     /* what stops it at @cached_end; or NULL */
};

struct cv_reread {
	struct cv_stream stream;
	struct cv_rereader rereader;
	struct cv_extent_stream *member;
	const char *temp_directory;
	uint64_t interval; /* 0 until rereading is expected */
	size_t checkpoint_count;
	struct cv_checkpoint checkpoints[CV_REREAD_MOST_CHECKPOINTS];
	int fd;
};

/** The stream to read instead of that of @member, which it borrows. That is the same one if its codec cannot serve. */
struct cv_stream *cv_reread_init(struct cv_reread *reread, struct cv_extent_stream *member, const char *temp_directory);

/** A zeroed one may be released too. */
void cv_reread_deinit(struct cv_reread *reread);
#define cv_reread_cleanup cv_reread_deinit

#endif
