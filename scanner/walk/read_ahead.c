#include "scanner/walk/read_ahead.h"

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

struct cv_read_ahead_block {
	struct cv_read_ahead_block *next;
	size_t size;
	uint8_t bytes[BLOCK_SIZE];
};

/* Every other thread may be helping a read-ahead, and all of them together stay within the same memory. */
static size_t most_blocks(const struct cv_read_ahead *ahead)
{
	size_t share = SHARED_BLOCKS / CV_MAX(ahead->pool->capacity - 1, 1);

	return CV_MIN(CV_MAX(share, LEAST_BLOCKS), MOST_BLOCKS);
}

static void free_blocks(struct cv_read_ahead_block *block)
{
	for (struct cv_read_ahead_block *next; block; block = next) {
		next = block->next;
		free(block);
	}
}

/* Reads the next block of the source. Called with the lock held, which it gives up meanwhile. */
static size_t read_into(struct cv_read_ahead *ahead, uint8_t *bytes)
{
	size_t size;

	ahead->reading = true;
	pthread_mutex_unlock(&ahead->lock);
	ahead->error.code = cv_stream_read(ahead->source, bytes, BLOCK_SIZE, &size, &ahead->error);
	pthread_mutex_lock(&ahead->lock);
	ahead->reading = false;
	ahead->ended = ahead->error.code || size < BLOCK_SIZE;
	if (!ahead->helping || ahead->filled + 1 >= BLOCKS_PER_WAKING)
		pthread_cond_broadcast(&ahead->changed);
	return size;
}

static void read_block(struct cv_read_ahead *ahead)
{
	struct cv_read_ahead_block *block = ahead->spare;

	ahead->spare = block ? block->next : NULL;
	if (!block)
		block = cv_alloc_resize(NULL, 1, sizeof(*block));
	block->next = NULL;
	block->size = read_into(ahead, block->bytes);
	if (block->size) {
		*(ahead->filled++ ? &ahead->last->next : &ahead->first) = block;
		ahead->last = block;
	} else {
		free(block);
	}
}

/* Leaves when it is far enough ahead or a real job waits, so that a thread is never tied to a slow consumer. */
static void help(void *context, size_t index, struct cv_worker *worker)
{
	struct cv_read_ahead *ahead = context;

	(void)index;
	pthread_mutex_lock(&ahead->lock);
	ahead->helped = true;
	while (ahead->reading)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	ahead->helping = true;
	while (!ahead->ended && !ahead->closing && ahead->filled < most_blocks(ahead) && !cv_pool_is_busy(worker->pool))
		read_block(ahead);
	ahead->helping = false;
	ahead->helped = false;
	ahead->offered = false;
	pthread_cond_broadcast(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
}

/*
 * The first block that is not used up; NULL at the end. With no help and room for a block in @buffer, it is read
 * straight into that instead, which sets *@size.
 */
static const struct cv_read_ahead_block *next_block(struct cv_read_ahead *ahead, uint8_t *buffer, size_t capacity,
						    size_t *size)
{
	pthread_mutex_lock(&ahead->lock);
	if (ahead->first && ahead->used == ahead->first->size) {
		struct cv_read_ahead_block *used = ahead->first;

		ahead->first = used->next;
		ahead->filled--;
		ahead->used = 0;
		used->next = ahead->spare;
		ahead->spare = used;
	}
	if (!ahead->offered && !ahead->ended && ahead->filled <= most_blocks(ahead) * 3 / 4) {
		ahead->offered = true;
		cv_pool_offer(ahead->pool, &ahead->help);
	}
	while (!ahead->filled && !ahead->ended && !*size) {
		if (ahead->helped)
			pthread_cond_wait(&ahead->changed, &ahead->lock);
		else if (capacity >= BLOCK_SIZE)
			*size = read_into(ahead, buffer);
		else
			read_block(ahead);
	}

	const struct cv_read_ahead_block *block = ahead->first;

	pthread_mutex_unlock(&ahead->lock);
	return block;
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_read_ahead *ahead = (struct cv_read_ahead *)stream;

	if (ahead->pulled < DIRECT_SIZE) {
		int status = cv_stream_read(ahead->source, buffer, CV_MIN(capacity, DIRECT_SIZE), size, err);

		ahead->pulled += *size;
		return status;
	}

	*size = 0;

	const struct cv_read_ahead_block *block = next_block(ahead, buffer, capacity, size);

	if (*size)
		return 0;
	if (!block) {
		if (ahead->error.code)
			*err = ahead->error;
		return ahead->error.code;
	}
	*size = CV_MIN(capacity, block->size - ahead->used);
	memcpy(buffer, block->bytes + ahead->used, *size);
	ahead->used += *size;
	return 0;
}

void cv_read_ahead_init(struct cv_read_ahead *ahead, struct cv_stream *source, struct cv_pool *pool)
{
	*ahead = (struct cv_read_ahead){
		.source = source,
		.pool = pool,
		.help = { .run = help, .context = ahead, .count = 1, .depth = CV_BATCH_SPARE },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	cv_stream_init(&ahead->stream, pull, source->size);
	ahead->stream.rereader = source->rereader;
}

void cv_read_ahead_deinit(struct cv_read_ahead *ahead)
{
	if (ahead->pulled >= DIRECT_SIZE) {
		pthread_mutex_lock(&ahead->lock);
		ahead->closing = true;
		pthread_mutex_unlock(&ahead->lock);
		cv_pool_withdraw(ahead->pool, &ahead->help);
	}
	free_blocks(ahead->first);
	free_blocks(ahead->spare);
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
}
