#include "scanner/walk/pool.h"

#include <stdlib.h>

#include "formats/base/alloc.h"

/* As much as the main thread usually has, whatever the C library's default is. */
#define STACK_SIZE (8 * CV_MIB)

/* Every static function here is called with the lock held, but for the body of a thread. */

static void update_has_jobs(struct cv_pool *pool)
{
	bool has_jobs = false;

	for (const struct cv_batch *batch = pool->waiting; batch; batch = batch->next)
		has_jobs |= batch->depth != CV_BATCH_SPARE;
	atomic_store_explicit(&pool->has_jobs, has_jobs, memory_order_relaxed);
}

static void unlist(struct cv_pool *pool, const struct cv_batch *batch)
{
	for (struct cv_batch **link = &pool->waiting; *link; link = &(*link)->next) {
		if (*link == batch) {
			*link = batch->next;
			return;
		}
	}
}

/* The outermost batch from @least_depth on: its jobs are the longest, and should not be left for last. */
static struct cv_batch *choose(const struct cv_pool *pool, unsigned least_depth)
{
	struct cv_batch *best = NULL;

	for (struct cv_batch *batch = pool->waiting; batch; batch = batch->next) {
		if (batch->depth >= least_depth && (!best || batch->depth <= best->depth))
			best = batch;
	}
	return best;
}

/* Runs the next job of @batch; without one, waits until something changes. */
static void work(struct cv_worker *worker, struct cv_batch *batch)
{
	struct cv_pool *pool = worker->pool;

	if (!batch) {
		pthread_cond_wait(&pool->changed, &pool->lock);
		return;
	}

	size_t index = batch->started++;

	batch->running++;
	if (batch->started == batch->count)
		unlist(pool, batch);
	update_has_jobs(pool);
	pthread_mutex_unlock(&pool->lock);
	batch->run(batch->context, index, worker);
	pthread_mutex_lock(&pool->lock);
	if (--batch->running == 0 && batch->started == batch->count)
		pthread_cond_broadcast(&pool->changed);
}

static void *serve(void *context)
{
	struct cv_worker *worker = context;
	struct cv_pool *pool = worker->pool;

	pthread_mutex_lock(&pool->lock);
	while (!pool->closing)
		work(worker, choose(pool, 0));
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* A thread that the system refuses only makes the walk slower. */
static void start_threads(struct cv_pool *pool, size_t wanted)
{
	pthread_attr_t attributes;

	if (pool->size == pool->capacity || pthread_attr_init(&attributes) != 0)
		return;
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	for (; wanted && pool->size < pool->capacity; wanted--) {
		struct cv_worker *worker = &pool->workers[pool->size];

		worker->pool = pool;
		if (pthread_create(&worker->thread, &attributes, serve, worker) != 0)
			break;
		pool->size++;
	}
	pthread_attr_destroy(&attributes);
}

static void post(struct cv_pool *pool, struct cv_batch *batch, size_t helpers)
{
	batch->started = 0;
	batch->next = pool->waiting;
	pool->waiting = batch;
	update_has_jobs(pool);
	start_threads(pool, helpers);
	if (helpers)
		pthread_cond_broadcast(&pool->changed);
}

void cv_pool_init(struct cv_pool *pool, unsigned threads)
{
	*pool = (struct cv_pool){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
		.workers = cv_alloc(threads, sizeof(*pool->workers)),
		.size = 1,
		.capacity = threads,
	};
	pool->workers[0].pool = pool;
}

void cv_pool_deinit(struct cv_pool *pool, struct cv_arena *arena)
{
	pthread_mutex_lock(&pool->lock);
	pool->closing = true;
	pthread_cond_broadcast(&pool->changed);
	pthread_mutex_unlock(&pool->lock);
	for (unsigned i = 0; i < pool->size; i++) {
		if (i)
			pthread_join(pool->workers[i].thread, NULL);
		cv_arena_adopt(arena, &pool->workers[i].arena);
	}
	pthread_cond_destroy(&pool->changed);
	pthread_mutex_destroy(&pool->lock);
	free(pool->workers);
}

void cv_pool_run(struct cv_worker *worker, struct cv_batch *batch)
{
	struct cv_pool *pool = worker->pool;

	if (!batch->count)
		return;
	pthread_mutex_lock(&pool->lock);
	post(pool, batch, batch->count - 1);
	while (batch->started < batch->count)
		work(worker, batch);
	while (batch->running)
		work(worker, choose(pool, batch->depth + 1));
	pthread_mutex_unlock(&pool->lock);
}

void cv_pool_offer(struct cv_pool *pool, struct cv_batch *batch)
{
	pthread_mutex_lock(&pool->lock);
	post(pool, batch, batch->count);
	pthread_mutex_unlock(&pool->lock);
}

void cv_pool_withdraw(struct cv_pool *pool, struct cv_batch *batch)
{
	pthread_mutex_lock(&pool->lock);
	unlist(pool, batch);
	batch->started = batch->count;
	while (batch->running)
		pthread_cond_wait(&pool->changed, &pool->lock);
	pthread_mutex_unlock(&pool->lock);
}
