#include "scanner/walk/relay.h"

#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"

#define BLOCK_SIZE (256 * CV_KIB)

/* Most streams end sooner than this, and are not worth a copy or a thread. */
#define DIRECT_SIZE CV_MIB

/* Parsing stalls while a large cubin is decompressed, and a lead keeps the inflater busy meanwhile. */
#define LEAST_BLOCKS 4
#define MOST_BLOCKS 32
#define SHARED_BLOCKS 128

/* Waking the consumer holds up the helper, whose pace is that of the whole. */
#define BLOCKS_PER_WAKING 3

struct cv_relay_block {
	struct cv_relay_block *next;
	size_t size;
	uint8_t bytes[BLOCK_SIZE];
};

/* Every other thread may be helping a relay, and all of them together stay within the same memory. */
static size_t most_blocks(const struct cv_relay *relay)
{
	size_t share = SHARED_BLOCKS / CV_MAX(relay->pool->capacity - 1, 1);

	return CV_MIN(CV_MAX(share, LEAST_BLOCKS), MOST_BLOCKS);
}

static void free_blocks(struct cv_relay_block *block)
{
	for (struct cv_relay_block *next; block; block = next) {
		next = block->next;
		free(block);
	}
}

/* Reads the next block of the source. Called with the lock held, which it gives up meanwhile. */
static size_t read_into(struct cv_relay *relay, uint8_t *bytes)
{
	size_t size;

	relay->reading = true;
	pthread_mutex_unlock(&relay->lock);
	relay->error.code = cv_stream_read(relay->source, bytes, BLOCK_SIZE, &size, &relay->error);
	pthread_mutex_lock(&relay->lock);
	relay->reading = false;
	relay->ended = relay->error.code || size < BLOCK_SIZE;
	if (!relay->helping || relay->filled + 1 >= BLOCKS_PER_WAKING)
		pthread_cond_broadcast(&relay->changed);
	return size;
}

static void read_block(struct cv_relay *relay)
{
	struct cv_relay_block *block = relay->spare;

	relay->spare = block ? block->next : NULL;
	if (!block)
		block = cv_alloc_resize(NULL, 1, sizeof(*block));
	block->next = NULL;
	block->size = read_into(relay, block->bytes);
	if (block->size) {
		*(relay->filled++ ? &relay->last->next : &relay->first) = block;
		relay->last = block;
	} else {
		free(block);
	}
}

/* Leaves when it is far enough ahead or a real job waits, so that a thread is never tied to a slow consumer. */
static void help(void *context, size_t index, struct cv_worker *worker)
{
	struct cv_relay *relay = context;

	(void)index;
	pthread_mutex_lock(&relay->lock);
	relay->helped = true;
	while (relay->reading)
		pthread_cond_wait(&relay->changed, &relay->lock);
	relay->helping = true;
	while (!relay->ended && !relay->closing && relay->filled < most_blocks(relay) &&
	       !cv_pool_is_busy(worker->pool, &relay->help))
		read_block(relay);
	relay->helping = false;
	relay->helped = false;
	relay->offered = false;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
}

/* Lets some time pass while the helper reads. Called with the lock held, which it gives up meanwhile. */
static void await_block(struct cv_relay *relay)
{
	if (relay->filler) {
		pthread_mutex_unlock(&relay->lock);

		bool was_busy = cv_pool_fill_in(relay->filler);

		pthread_mutex_lock(&relay->lock);
		if (was_busy || relay->filled || !relay->helped)
			return;
	}
	pthread_cond_wait(&relay->changed, &relay->lock);
}

/*
 * The first block that is not used up; NULL at the end. With no help and room for a block in @buffer, it is read
 * straight into that instead, which sets *@size.
 */
static const struct cv_relay_block *next_block(struct cv_relay *relay, uint8_t *buffer, size_t capacity, size_t *size)
{
	pthread_mutex_lock(&relay->lock);
	if (relay->first && relay->used == relay->first->size) {
		struct cv_relay_block *used = relay->first;

		relay->first = used->next;
		relay->filled--;
		relay->used = 0;
		used->next = relay->spare;
		relay->spare = used;
	}
	if (!relay->offered && !relay->ended && relay->filled <= most_blocks(relay) * 3 / 4) {
		relay->offered = true;
		cv_pool_offer(relay->pool, &relay->help);
	}
	while (!relay->filled && !relay->ended && !*size) {
		if (relay->helped)
			await_block(relay);
		else if (capacity >= BLOCK_SIZE)
			*size = read_into(relay, buffer);
		else
			read_block(relay);
	}

	const struct cv_relay_block *block = relay->first;

	pthread_mutex_unlock(&relay->lock);
	return block;
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_relay *relay = (struct cv_relay *)stream;

	if (relay->pulled < DIRECT_SIZE) {
		int status = cv_stream_read(relay->source, buffer, CV_MIN(capacity, DIRECT_SIZE), size, err);

		relay->pulled += *size;
		return status;
	}

	*size = 0;

	const struct cv_relay_block *block = next_block(relay, buffer, capacity, size);

	if (*size)
		return 0;
	if (!block) {
		if (relay->error.code)
			*err = relay->error;
		return relay->error.code;
	}
	*size = CV_MIN(capacity, block->size - relay->used);
	memcpy(buffer, block->bytes + relay->used, *size);
	relay->used += *size;
	return 0;
}

void cv_relay_init(struct cv_relay *relay, struct cv_stream *source, struct cv_pool *pool)
{
	*relay = (struct cv_relay){
		.source = source,
		.pool = pool,
		.help = { .run = help, .context = relay, .count = 1, .depth = CV_BATCH_SPARE },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	cv_stream_init(&relay->stream, pull, source->size);
	relay->stream.rereader = source->rereader;
}

void cv_relay_hurry(struct cv_relay *relay, struct cv_worker *worker)
{
	relay->filler = worker;
	relay->help.is_urgent = true;
}

void cv_relay_deinit(struct cv_relay *relay)
{
	if (relay->pulled >= DIRECT_SIZE) {
		pthread_mutex_lock(&relay->lock);
		relay->closing = true;
		pthread_mutex_unlock(&relay->lock);
		cv_pool_withdraw(relay->pool, &relay->help);
	}
	free_blocks(relay->first);
	free_blocks(relay->spare);
	pthread_cond_destroy(&relay->changed);
	pthread_mutex_destroy(&relay->lock);
}
