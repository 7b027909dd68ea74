/* Of alternatives, the package picks one at run time. They pass when one that can do the same job works. */
#include <string.h>

#include "rules/assess/severity.h"
#include "rules/assess/steps.h"
#include "rules/component/stub.h"
#include "rules/data/catalog.h"

/* How many levels of libraries below an optional file are optional too. Real ones have two or three. */
#define MOST_LEVELS 8

/* How a file would fare if it were the one that is picked. */
enum fate { WORKS, WORKS_BY_JIT, MAY_FAIL, FAILS };

/* The best of a set of alternatives, by whether it must have kernels and whether a file must need it by name. */
struct best {
	const struct cv_record *of[2][2];
};

struct picker {
	struct cv_assessment *assessment;
	struct cv_arena *arena;
	struct cv_record *records;
	size_t count;
	enum fate *fates;     /* by file index */
	struct cv_map needed; /* the names that loaded files need */
	struct cv_map best;   /* by the key of the alternatives */
};

static enum fate fate_of(const struct cv_assessment *assessment, const struct cv_fault *fault)
{
	struct cv_grade grade = cv_grade_of(assessment, fault);

	/* What would be an error is only a warning while nothing loads the file, but it works no better. */
	if (grade.undecided || grade.severity == CV_ERROR ||
	    (grade.severity == CV_WARNING && !assessment->model.loaded[fault->file->index]))
		return FAILS;
	if (grade.severity == CV_WARNING)
		return fault->kind == CV_FAULT_LIBRARY && fault->doubt != CV_DOUBT_LOADED_BEFORE ? FAILS : MAY_FAIL;
	return fault->kind == CV_FAULT_JIT && !fault->doubt ? WORKS_BY_JIT : WORKS;
}

static uint32_t majors_of_runtime(const char *soname)
{
	const struct cv_catalog_row *row = cv_catalog_find(soname);

	return row && cv_text_equal(row->family, "cudart") ? cv_catalog_cuda_majors(soname) : 0;
}

/* The CUDA majors whose runtime is among the inputs or on the target, as a set of 1 << major. */
static uint32_t majors_at_hand(const struct cv_model *model)
{
	uint32_t majors = 0;

	cv_vec_each(file, &model->inventory->files)
		majors |= cv_file_is_stub(*file) ? 0 : majors_of_runtime(cv_soname_of(*file));
	cv_vec_each(library, &model->target->libraries)
		majors |= majors_of_runtime(library->soname);
	return majors;
}

static void find_fates(struct picker *picker)
{
	const struct cv_model *model = &picker->assessment->model;
	uint32_t at_hand = majors_at_hand(model);

	cv_vec_each(each, &model->faults) {
		const struct cv_file *file = (*each)->file;

		if (file)
			picker->fates[file->index] =
				CV_MAX(picker->fates[file->index], fate_of(picker->assessment, *each));
	}
	/* A build for another CUDA than the one at hand loads only by an assumption, and will not be picked. */
	cv_vec_each(assumption, &model->assumptions) {
		bool is_absent = assumption->kind == CV_ASSUMED_INSTALLED || assumption->kind == CV_ASSUMED_DEPENDENCY;
		uint32_t majors = at_hand && is_absent ? cv_catalog_cuda_majors(assumption->name) : 0;

		if (majors && !(majors & at_hand))
			picker->fates[assumption->file->index] = FAILS;
	}
}

static bool is_needed(const struct picker *picker, const struct cv_record *record)
{
	return cv_map_get(&picker->needed, cv_soname_of(record->file)) != NULL;
}

static void offer(struct picker *picker, const struct cv_record *record)
{
	struct best *best = cv_map_get(&picker->best, record->alternatives) ?: cv_arena_new(picker->arena, struct best);

	cv_map_put(&picker->best, picker->arena, record->alternatives, best);
	for (int kernels = 0; kernels <= (record->judgement != NULL); kernels++) {
		for (int needed = 0; needed <= is_needed(picker, record); needed++) {
			const struct cv_record **other = &best->of[kernels][needed];

			if (!*other || picker->fates[record->file->index] <= picker->fates[(*other)->file->index])
				*other = record;
		}
	}
}

static void find_best(struct picker *picker)
{
	for (const struct cv_record *record = picker->records; record < picker->records + picker->count; record++) {
		for (size_t i = 0; record->is_loaded && i < record->file->binary->host.needs.count; i++)
			cv_map_put(&picker->needed, picker->arena, record->file->binary->host.needs.items[i].soname,
				   record);
	}
	for (const struct cv_record *record = picker->records; record < picker->records + picker->count; record++) {
		if (record->alternatives && !record->file->damaged &&
		    cv_file_suits(record->file, picker->assessment->model.target))
			offer(picker, record);
	}
}

/* Where a file asks for this very build, one that it does not ask for is no help. */
static bool excuse_alternatives(struct picker *picker)
{
	bool found = false;

	for (struct cv_record *record = picker->records; record < picker->records + picker->count; record++) {
		const struct best *best = record->alternatives ? cv_map_get(&picker->best, record->alternatives) : NULL;
		const struct cv_record *other =
			best ? best->of[record->judgement != NULL][is_needed(picker, record)] : NULL;

		if (!other || record->reason_without_gpu == CV_REASON_NAMED ||
		    picker->fates[other->file->index] >= picker->fates[record->file->index])
			continue;
		record->reason = CV_REASON_ALTERNATIVE;
		record->witness = other->file;
		found = true;
	}
	return found;
}

static void add_user(struct cv_map *users, struct cv_arena *arena, const struct cv_file *file)
{
	cv_vec_each(need, &file->binary->host.needs)
		cv_map_put(users, arena, need->soname, file);
	cv_vec_each(name, &file->binary->host.may_load) {
		if (strcmp(*name, cv_soname_of(file)) != 0)
			cv_map_put(users, arena, *name, file);
	}
}

/* Excuses the libraries that only files which are not picked ask for, and says whether there were any. */
static bool excuse_next_level(struct picker *picker)
{
	struct cv_map users[2] = { 0 }; /* by whether they are passed over */
	bool found = false;

	for (const struct cv_record *record = picker->records; record < picker->records + picker->count; record++) {
		if (record->is_loaded)
			add_user(&users[cv_record_is_passed_over(record)], picker->arena, record->file);
	}
	for (struct cv_record *record = picker->records; record < picker->records + picker->count; record++) {
		const char *soname = cv_soname_of(record->file);
		const struct cv_file *user = cv_map_get(&users[true], soname);

		if (!user || cv_record_is_passed_over(record) || cv_map_get(&users[false], soname) ||
		    cv_loading_root_kind(picker->assessment->loading, record->file) >= CV_ROOT_MODULE)
			continue;
		record->reason = CV_REASON_FOR_OPTIONAL;
		record->witness = user;
		found = true;
	}
	return found;
}

void cv_alternatives_assign(struct cv_assessment *assessment)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct picker picker = { .assessment = assessment,
				 .arena = &scratch,
				 .records = assessment->records,
				 .count = assessment->model.inventory->files.count };
	bool found = false;

	for (size_t i = 0; i < picker.count && !found; i++)
		found = picker.records[i].alternatives != NULL;
	if (!found)
		return;
	picker.fates = cv_arena_alloc(&scratch, picker.count, sizeof(*picker.fates));
	find_fates(&picker);
	find_best(&picker);
	found = excuse_alternatives(&picker);
	for (int level = 0; found && level < MOST_LEVELS; level++)
		found = excuse_next_level(&picker);
}
