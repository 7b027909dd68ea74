/*
 * A fixed set of threads that share nested batches of jobs. A thread that waits for its own batch helps with deeper
 * ones, so no core idles while there is work, and no stack grows past the depth of nesting.
 */
#ifndef CV_WALK_POOL_H
#define CV_WALK_POOL_H

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

#include "formats/base/arena.h"

/** The depth of a batch that only speeds up another job, and is taken when nothing else is left. */
#define CV_BATCH_SPARE UINT_MAX

struct cv_worker {
	struct cv_pool *pool;
	struct cv_arena arena; /* for the results of its jobs */
	pthread_t thread;
};

struct cv_batch {
	void (*run)(void *context, size_t index, struct cv_worker *worker);
	void *context;
	size_t count;
	unsigned depth;

	size_t started; /* these three are the pool's */
	size_t running;
	struct cv_batch *next;
};

struct cv_pool {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct cv_batch *waiting;  /* those with jobs not yet started */
	atomic_bool has_jobs;	   /* any of them is not spare */
	struct cv_worker *workers; /* the first is the thread that made the pool */
	unsigned size;
	unsigned capacity; /* threads start only once there is work for them */
	bool closing;
};

void cv_pool_init(struct cv_pool *pool, unsigned threads);

/** Ends the threads, and moves what they allocated into @arena. */
void cv_pool_deinit(struct cv_pool *pool, struct cv_arena *arena);

/** Runs all jobs of @batch, started in order, on @worker and any other that is free. */
void cv_pool_run(struct cv_worker *worker, struct cv_batch *batch);

/** Lets an idle thread run the jobs of @batch, all of whose earlier jobs must have started. Does not wait. */
void cv_pool_offer(struct cv_pool *pool, struct cv_batch *batch);

/** Takes back what has not started of an offer, and waits for what has. */
void cv_pool_withdraw(struct cv_pool *pool, struct cv_batch *batch);

/** Whether a job that is not spare waits for a thread. */
static inline bool cv_pool_is_busy(struct cv_pool *pool)
{
	return atomic_load_explicit(&pool->has_jobs, memory_order_relaxed);
}

#endif
