/*
 * A compressed member of which any part can be had a second time. While it streams by, the decoder's state is saved
 * now and then; a part is then decoded from the state before it, into a temporary file, and so only once more. An idle
 * thread helps with parts that are announced. The steps are the same with or without it, so even a damaged member
 * gives the same bytes.
 */
#ifndef CV_WALK_REREAD_H
#define CV_WALK_REREAD_H

#include "formats/container/archive/extent.h"
#include "scanner/walk/pool.h"

#define CV_REREAD_MOST_CHECKPOINTS 64

/** The bytes from one saved state to the next. */
struct cv_checkpoint {
	uint64_t start;
	uint64_t cached_end; /* the temporary file has the bytes from @start to here */
	uint64_t announced_end;
	struct cv_decoder_mark mark; /* at @cached_end */
	bool busy;		     /* a thread is decoding it */
	struct cv_error *error;	     /* what stops it at @cached_end; or NULL */
};

struct cv_reread {
	struct cv_stream stream;
	struct cv_rereader rereader;
	struct cv_extent_stream *member;
	const char *temp_directory;
	struct cv_pool *pool;
	struct cv_batch help;
	uint64_t interval; /* 0 until rereading is expected */
	size_t checkpoint_count;

	pthread_mutex_t lock; /* for the rest, once the stream has ended */
	pthread_cond_t changed;
	struct cv_checkpoint checkpoints[CV_REREAD_MOST_CHECKPOINTS];
	int fd;
	bool offered; /* help was asked for, and has not left again */
	bool closing;
};

/** The stream to read instead of that of @member, which it borrows. That is the same one if its codec cannot serve. */
struct cv_stream *cv_reread_init(struct cv_reread *reread, struct cv_extent_stream *member, const char *temp_directory,
				 struct cv_pool *pool);

/** A zeroed one may be released too. */
void cv_reread_deinit(struct cv_reread *reread);
#define cv_reread_cleanup cv_reread_deinit

#endif
