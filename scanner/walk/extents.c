#include "scanner/walk/extents.h"

#include "formats/base/alloc.h"
#include "scanner/walk/reread.h"

/* A member up to this size is unpacked whole, and searched while it is in the CPU's cache. */
#define LARGEST_SMALL (256 * CV_KIB)

/* A larger one is too, if it and its stored bytes take no more than this: that inflates a tenth faster than a stream.
 */
#define MOST_FOR_WHOLE (12 * CV_MIB)

/* Enough to spread the cost of a read and of a job, and little enough to keep all cores busy until the end. */
#define LONGEST_RUN (128 * CV_KIB)
#define MOST_IN_RUN 64

static uint64_t run_size_with(uint64_t offset, const struct cv_extent *last)
{
	return last->offset - offset + last->stored_size;
}

static void close_run(struct cv_extents *extents)
{
	struct cv_extent_run run = extents->open_run;

	if (!run.jobs.count)
		return;
	cv_vec_move(&extents->arena, &run.jobs);
	cv_vec_push(&extents->arena, &extents->runs, run);
	extents->open_run.jobs.count = 0;
}

static void add_small(struct cv_extents *extents, const struct cv_extent_job *job)
{
	struct cv_extent_run *run = &extents->open_run;
	const struct cv_extent *extent = &job->extent;

	if (!run->jobs.count || run->jobs.count == MOST_IN_RUN || extent->offset < run->offset ||
	    run_size_with(run->offset, extent) > LONGEST_RUN) {
		close_run(extents);
		run->offset = extent->offset;
		run->size = 0;
	}
	run->size = CV_MAX(run->size, run_size_with(run->offset, extent));
	cv_vec_push(&extents->arena, &run->jobs, *job);
}

void cv_extents_add(struct cv_extents *extents, const struct cv_extent_job *job)
{
	const struct cv_extent *extent = &job->extent;

	if (extent->codec && __builtin_add_overflow(extents->declared, extent->size, &extents->declared))
		extents->declared = UINT64_MAX;
	if (CV_MAX(extent->size, extent->stored_size) <= LARGEST_SMALL && cv_extent_unpacks_whole(extent))
		add_small(extents, job);
	else
		cv_vec_push(&extents->arena, &extents->large, *job);
}

static struct cv_visit visit_of(const struct cv_extents *extents, const struct cv_extent_job *job,
				struct cv_worker *worker, struct cv_buffer *path)
{
	struct cv_visit visit = cv_visit_member(extents->visit, job->name, job->content, path);

	visit.worker = worker;
	visit.weight *= (double)job->extent.stored_size / (double)CV_MAX(job->extent.size, 1);
	return visit;
}

static void visit_streamed(const struct cv_extents *extents, const struct cv_extent_job *job, struct cv_worker *worker)
{
	CV_AUTO(buffer) struct cv_buffer path = { 0 };
	struct cv_visit visit = visit_of(extents, job, worker, &path);
	struct cv_error err;

	if (cv_budget_check(visit.budget, &err) < 0)
		return;

	CV_AUTO(extent_stream) struct cv_extent_stream member;

	visit.has_checksum = job->extent.has_crc || job->extent.stored_size != job->extent.size;
	cv_extent_stream_open(&member, extents->in, &job->extent, extents->expansion);

	CV_AUTO(reread) struct cv_reread reread = { 0 };

	cv_visit_stream(&visit, cv_reread_init(&reread, &member, visit.walk->options->temp_directory));
}

/* False when the member is to be streamed after all. */
static bool visit_unpacked(const struct cv_extents *extents, const struct cv_visit *visit,
			   const struct cv_extent *extent, struct cv_slice stored, uint8_t *plain)
{
	struct cv_memory_stream member;

	if (!cv_extent_unpack(extent, stored, plain))
		return false;
	cv_memory_stream_init(&member, (struct cv_slice){ plain, (size_t)extent->size });
	member.stream.memory = plain;
	/* An archive among them is then read in place, with no temporary file. */
	if (!extent->codec) {
		member.stream.fd = extents->in->fd;
		member.stream.fd_offset = extents->in->fd_offset + extent->offset;
	}
	cv_visit_stream(visit, &member.stream);
	return true;
}

/* The archive is refused as a whole once its budget is spent, so there is nothing to report here. */
static void charge(const struct cv_extents *extents, uint64_t expanded)
{
	struct cv_error ignored;

	if (cv_budget_charge(extents->visit->budget, expanded, &ignored) < 0)
		return;
}

/* Only in an outermost archive, or each level of nesting would hold as much. */
static bool fits_whole(const struct cv_extents *extents, const struct cv_extent *extent)
{
	return extents->visit->depth <= 1 && extent->codec && cv_extent_unpacks_whole(extent) &&
	       extent->size <= MOST_FOR_WHOLE && extent->stored_size <= MOST_FOR_WHOLE - extent->size;
}

/* False when the member is to be streamed. */
static bool visit_whole(const struct cv_extents *extents, const struct cv_extent_job *job, struct cv_worker *worker)
{
	const struct cv_extent *extent = &job->extent;
	struct cv_error err;

	if (!fits_whole(extents, extent) || cv_budget_check(extents->visit->budget, &err) < 0)
		return false;

	size_t plain_room = (size_t)extent->size + 1;
	size_t stored_room = (size_t)extent->stored_size;
	CV_AUTO(alloc) uint8_t *plain = cv_alloc_resize(NULL, plain_room + stored_room, 1);
	CV_AUTO(buffer) struct cv_buffer path = { 0 };
	struct cv_visit visit = visit_of(extents, job, worker, &path);
	struct cv_slice stored = { plain + plain_room, 0 };

	if (cv_stream_read_at(extents->in, extent->offset, plain + plain_room, stored_room, &stored.size, &err) < 0 ||
	    !visit_unpacked(extents, &visit, extent, stored, plain))
		return false;
	charge(extents, extent->size);
	return true;
}

static void visit_large(const struct cv_extents *extents, const struct cv_extent_job *job, struct cv_worker *worker)
{
	if (!visit_whole(extents, job, worker))
		visit_streamed(extents, job, worker);
}

static void visit_run(const struct cv_extents *extents, const struct cv_extent_run *run, struct cv_worker *worker)
{
	struct cv_budget *budget = extents->visit->budget;
	struct cv_error err;

	if (cv_budget_check(budget, &err) < 0)
		return;

	CV_AUTO(alloc) uint8_t *room = cv_alloc_resize(NULL, run->size, 1);
	CV_AUTO(alloc) uint8_t *plain = cv_alloc_resize(NULL, LARGEST_SMALL + 1, 1);
	CV_AUTO(buffer) struct cv_buffer path = { 0 };
	struct cv_slice bytes = { room, 0 };
	uint64_t expanded = 0;

	/* After a fault the members are streamed, and meet it themselves. */
	if (cv_stream_read_at(extents->in, run->offset, room, run->size, &bytes.size, &err) < 0)
		bytes.size = 0;
	for (size_t i = 0; i < run->jobs.count && cv_budget_check(budget, &err) == 0; i++) {
		const struct cv_extent_job *job = &run->jobs.items[i];
		struct cv_visit visit = visit_of(extents, job, worker, &path);
		size_t skipped = (size_t)CV_MIN(job->extent.offset - run->offset, bytes.size);
		struct cv_slice stored = { bytes.data + skipped, bytes.size - skipped };

		if (!visit_unpacked(extents, &visit, &job->extent, stored, plain))
			visit_streamed(extents, job, worker);
		else if (job->extent.codec)
			expanded += job->extent.size;
	}
	/* Once for the run, since threads that share a counter wait for each other. */
	charge(extents, expanded);
}

/* Reading the whole archive, for its digest, is the longest job and so the first. */
static void run_job(void *context, size_t index, struct cv_worker *worker)
{
	struct cv_extents *extents = context;

	if (extents->whole && index-- == 0)
		extents->whole_error.code = cv_stream_drain(extents->whole, &extents->whole_error);
	else if (index < extents->large.count)
		visit_large(extents, &extents->large.items[index], worker);
	else
		visit_run(extents, &extents->runs.items[index - extents->large.count], worker);
}

static int compare_largest_first(const void *left, const void *right)
{
	const struct cv_extent *a = &((const struct cv_extent_job *)left)->extent;
	const struct cv_extent *b = &((const struct cv_extent_job *)right)->extent;

	return CV_COMPARE(b->size, a->size) ?: CV_COMPARE(a->offset, b->offset);
}

bool cv_extents_visit(struct cv_extents *extents)
{
	close_run(extents);

	const struct cv_visit *visit = extents->visit;
	struct cv_batch batch = { .run = run_job,
				  .context = extents,
				  .count = (extents->whole != NULL) + extents->large.count + extents->runs.count,
				  .depth = visit->depth + 1 };
	struct cv_error err;

	if (cv_budget_admit(visit->budget, extents->declared, &err) < 0)
		return false;
	cv_vec_sort(&extents->large, compare_largest_first);
	cv_pool_run(visit->worker, &batch);
	if (extents->whole_error.code)
		cv_visit_report(visit, &extents->whole_error);
	return true;
}

void cv_extents_deinit(struct cv_extents *extents)
{
	cv_arena_deinit(&extents->arena);
}
