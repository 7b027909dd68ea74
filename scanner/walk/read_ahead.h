/*
 * A stream that an idle thread reads ahead of its consumer, so that inflating and hashing overlap with parsing. The
 * source is read in the same steps with or without that help, so even a damaged one gives the same bytes.
 */
#ifndef CV_WALK_READ_AHEAD_H
#define CV_WALK_READ_AHEAD_H

#include "formats/base/stream.h"
#include "scanner/walk/pool.h"

struct cv_read_ahead {
	struct cv_stream stream;
	struct cv_stream *source;
	struct cv_pool *pool;
	struct cv_batch help;
	uint64_t pulled;
	size_t used; /* of the first block */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct cv_read_ahead_block *first; /* the blocks that were read, in order */
	struct cv_read_ahead_block *last;
	struct cv_read_ahead_block *spare; /* the last one used is the first used again, while it is in the cache */
	size_t filled;
	bool offered; /* help was asked for, and has not left again */
	bool helped;  /* and it has come */
	bool helping; /* and has the source to itself */
	bool reading; /* a thread is inside the source */
	bool ended;
	bool closing;
	struct cv_error error; /* what follows the last block */
};

/** Borrows @source, which nothing else may read until the read-ahead is released. */
void cv_read_ahead_init(struct cv_read_ahead *ahead, struct cv_stream *source, struct cv_pool *pool);

void cv_read_ahead_deinit(struct cv_read_ahead *ahead);
#define cv_read_ahead_cleanup cv_read_ahead_deinit

#endif
