/*
 * A stream that an idle thread reads ahead of its consumer, so that inflating and hashing overlap with parsing. The
 * source is read in the same steps with or without that help, so even a damaged one gives the same bytes.
 */
#ifndef CV_WALK_RELAY_H
#define CV_WALK_RELAY_H

#include "formats/base/stream.h"
#include "scanner/walk/pool.h"

#define CV_RELAY_BLOCKS 16

struct cv_relay_block {
	uint8_t *bytes;
	size_t size;
};

struct cv_relay {
	struct cv_stream stream;
	struct cv_stream *source;
	struct cv_pool *pool;
	struct cv_batch help;
	uint64_t pulled;
	size_t used; /* of the first block */

	pthread_mutex_t lock; /* for the rest */
	pthread_cond_t changed;
	struct cv_relay_block blocks[CV_RELAY_BLOCKS]; /* a ring */
	size_t first;
	size_t filled;
	bool offered; /* help was asked for, and has not left again */
	bool helped;  /* and it has come */
	bool reading; /* a thread is inside the source */
	bool ended;
	bool closing;
	struct cv_error error; /* what follows the last block */
};

/** Borrows @source, which nothing else may read until the relay is released. */
void cv_relay_init(struct cv_relay *relay, struct cv_stream *source, struct cv_pool *pool);
void cv_relay_deinit(struct cv_relay *relay);
#define cv_relay_cleanup cv_relay_deinit

#endif
