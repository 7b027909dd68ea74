/* The members of one archive: those that stream by are visited at once, and those in a file later, on all cores. */
#include <string.h>

#include "formats/base/path.h"
#include "formats/container/assemble.h"
#include "scanner/walk/visit.h"

#define SHOWN_OF_LONG_NAME 60

struct job {
	const char *name;
	struct cv_content *content;
	struct cv_extent extent;
};

struct members {
	struct cv_archive_visitor visitor;
	const struct cv_visit *visit;
	struct cv_stream *in;
	struct cv_arena scratch;
	CV_VEC(struct cv_member) list;
	CV_VEC(struct job) jobs;
	uint64_t declared; /* what the jobs will expand to */
	struct cv_stream *whole;
	struct cv_error whole_error;
};

static void cv_members_cleanup(struct members *members)
{
	cv_arena_deinit(&members->scratch);
}

static const char *member_path(const struct members *members, const char *name, struct cv_buffer *path)
{
	cv_buffer_puts(path, members->visit->path);
	cv_buffer_puts(path, "!/");
	cv_buffer_puts(path, name);
	return path->data;
}

static struct cv_visit member_visit(const struct members *members, const char *name, struct cv_content *content,
				    struct cv_buffer *path)
{
	struct cv_visit visit = *members->visit;

	visit.path = member_path(members, name, path);
	visit.content = content;
	visit.wants = cv_assemble_wants(name);
	visit.has_checksum = false;
	return visit;
}

static int on_damage(struct cv_archive_visitor *visitor, struct cv_error *damage)
{
	const struct cv_visit *visit = ((struct members *)visitor)->visit;

	cv_visit_report(visit, damage);
	return cv_budget_count_member(visit->budget, strlen(damage->message), damage);
}

static int on_header(struct cv_archive_visitor *visitor, struct cv_slice header, struct cv_error *err)
{
	const struct cv_visit *visit = ((struct members *)visitor)->visit;

	CV_TRY(cv_budget_count_metadata(visit->budget, header.size, err));
	visit->content->kept.data = (uint8_t *)cv_arena_copy(&visit->worker->arena, header.data, header.size);
	visit->content->kept.size = header.size;
	return 0;
}

static int add_file(struct members *members, struct cv_member *member, const struct cv_archive_entry *entry,
		    struct cv_error *err)
{
	const struct cv_visit *archive = members->visit;
	CV_AUTO(buffer) struct cv_buffer path = { 0 };

	if (archive->journey->options->excludes.count &&
	    cv_visit_excludes(archive, member_path(members, member->name, &path)))
		return 0;
	member->content = cv_arena_new(&archive->worker->arena, struct cv_content);
	if (entry->problem) {
		cv_content_add_damage(member->content, &archive->worker->arena, entry->problem);
		cv_content_blame_storage(member->content);
		return 0;
	}
	if (entry->extent) {
		cv_vec_push(&members->scratch, &members->jobs,
			    ((struct job){ member->name, member->content, *entry->extent }));
		if (entry->extent->codec &&
		    __builtin_add_overflow(members->declared, entry->extent->size, &members->declared))
			members->declared = UINT64_MAX;
		return 0;
	}
	/* How large a pipe is, and so what it may hold, is not known until its end. */
	if (entry->data->size != CV_SIZE_UNKNOWN && archive->budget->parent &&
	    (entry->expands || members->in->size == CV_SIZE_UNKNOWN))
		CV_TRY(cv_budget_admit(archive->budget, entry->data->size, err));
	cv_buffer_deinit(&path);

	struct cv_visit visit = member_visit(members, member->name, member->content, &path);

	visit.weight = 0;
	cv_visit_stream(&visit, entry->data);
	return cv_budget_check(archive->budget, err);
}

static int on_entry(struct cv_archive_visitor *visitor, const struct cv_archive_entry *entry, struct cv_error *err)
{
	struct members *members = (struct members *)visitor;
	struct cv_arena *arena = &members->visit->worker->arena;
	size_t name_size = strlen(entry->name);
	size_t link_size = entry->link ? strlen(entry->link) : 0;

	if (cv_limits_check(visitor->expansion.limits, CV_LIMIT_NAME, CV_MAX(name_size, link_size),
			    name_size < link_size ? "the length of its link" : "the length of its name", err) < 0) {
		cv_error_format_prefix(err, "member \"%.*s\"", SHOWN_OF_LONG_NAME, entry->name);
		return on_damage(visitor, err);
	}
	CV_TRY(cv_budget_count_member(members->visit->budget, name_size + link_size, err));

	const char *name = cv_path_normalize(arena, entry->name);

	if (!*name && entry->type == CV_NODE_DIRECTORY)
		return 0;

	struct cv_member *member = cv_vec_add(&members->scratch, &members->list);

	*member = (struct cv_member){ .name = *name ? name : "(unnamed)", .type = entry->type };
	if (entry->type == CV_NODE_HARDLINK)
		member->link = cv_path_normalize(arena, entry->link);
	else
		member->link = cv_arena_string(arena, entry->link);
	return entry->type == CV_NODE_FILE ? add_file(members, member, entry, err) : 0;
}

static void visit_extent(const struct members *members, const struct job *job, struct cv_worker *worker)
{
	CV_AUTO(buffer) struct cv_buffer path = { 0 };
	CV_AUTO(extent_stream) struct cv_extent_stream member;
	struct cv_visit visit = member_visit(members, job->name, job->content, &path);
	struct cv_error err;

	visit.worker = worker;
	visit.has_checksum = job->extent.has_crc || job->extent.stored_size != job->extent.size;
	visit.weight *= (double)job->extent.stored_size / (double)CV_MAX(job->extent.size, 1);
	cv_extent_stream_init(&member, members->in, &job->extent, &members->visitor.expansion);
	if (cv_budget_check(visit.budget, &err) == 0)
		cv_visit_stream(&visit, &member.stream);
}

/* Reading the whole archive, for its digest, is the longest job and so the first. */
static void run_job(void *context, size_t index, struct cv_worker *worker)
{
	struct members *members = context;

	if (members->whole && index == 0)
		members->whole_error.code = cv_stream_drain(members->whole, &members->whole_error);
	else
		visit_extent(members, &members->jobs.items[index - (members->whole != NULL)], worker);
}

static int compare_largest_first(const void *left, const void *right)
{
	const struct cv_extent *a = &((const struct job *)left)->extent;
	const struct cv_extent *b = &((const struct job *)right)->extent;
	/* Small members stay in stored order, which a disk reads fastest. */
	uint64_t a_size = a->size / CV_MIB;
	uint64_t b_size = b->size / CV_MIB;

	return a_size != b_size ? CV_COMPARE(b_size, a_size) : CV_COMPARE(a->offset, b->offset);
}

void cv_visit_archive(const struct cv_visit *visit, const struct cv_archive_format *format, struct cv_stream *in,
		      struct cv_stream *whole)
{
	CV_AUTO(members)
	struct members members = {
		.visitor = { { visit->budget->limits, cv_budget_charge, visit->budget },
			     on_entry,
			     on_damage,
			     on_header },
		.visit = visit,
		.in = in,
		.whole = whole,
	};
	struct cv_error err;

	if (format->read(in, &members.visitor, &err) < 0)
		cv_visit_report(visit, &err);
	if (cv_budget_admit(visit->budget, members.declared, &err) < 0)
		return;

	struct cv_batch batch = { .run = run_job,
				  .context = &members,
				  .count = members.jobs.count + (whole != NULL),
				  .depth = visit->depth + 1 };

	cv_vec_sort(&members.jobs, compare_largest_first);
	cv_pool_run(visit->worker, &batch);
	if (members.whole_error.code)
		cv_visit_report(visit, &members.whole_error);
	cv_vec_move(&visit->worker->arena, &members.list);
	visit->content->members.items = members.list.items;
	visit->content->members.count = visit->content->members.capacity = members.list.count;
}
