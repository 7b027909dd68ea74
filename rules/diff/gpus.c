/* The GPUs that each file, or some of its kernels, lost or gained. */
#include <string.h>

#include "formats/base/text.h"
#include "formats/model/tally.h"
#include "rules/diff/comparison.h"
#include "rules/diff/kernel_index.h"
#include "rules/gpu/judgement.h"
#include "rules/gpu/kernel_name.h"

/* A message names this many kernels, as long as their names take about a line. */
#define KERNELS_NAMED 3
#define NAMES_WIDTH 100

/** A file's GPU code on one side. */
struct code {
	struct cv_kernel_index index;
	struct cv_file_reach reach;
};

/** The kernels to which one thing happened on the same GPUs. */
struct kernel_group {
	cv_gpu_set gpus;
	cv_strings mangled;
};

typedef CV_VEC(struct kernel_group) kernel_groups;

/** What one side's code does that the other's does not. Read from the new side to the old, it is the gain. */
struct shortfall {
	cv_gpu_set runs; /* these three for the file as a whole */
	cv_gpu_set native;
	cv_gpu_set unknown;
	cv_gpu_set vanished; /* served by kernels that the other side lacks */
	kernel_groups kernels_run;
	kernel_groups kernels_native;
	kernel_groups kernels_unmatched; /* the other side lacks them; by the GPUs that they miss */
};

/** How a change reads: the subject, then one of the verbs, then the GPUs. */
struct wording {
	enum cv_change_kind kind;
	const char *of_one;
	const char *of_many;
	bool is_loss;
};

static const struct wording lost = { CV_CHANGE_GPU_LOST, "no longer runs on", "no longer run on", true };
static const struct wording unserved = { CV_CHANGE_GPU_LOST, "is new and has no code for",
					 "are new and have no code for", true };
static const struct wording now_jit = { CV_CHANGE_NOW_JIT, "now needs the driver's JIT on",
					"now need the driver's JIT on", false };
static const struct wording gained = { CV_CHANGE_GPU_GAINED, "now runs on", "now run on", false };
static const struct wording now_native = { CV_CHANGE_NOW_NATIVE, "now has native code for", "now have native code for",
					   false };

static cv_gpu_set served_whole(const struct code *code)
{
	return code->reach.by_cover[CV_COVER_NATIVE] | code->reach.by_cover[CV_COVER_JIT];
}

static cv_gpu_set served(const struct code *code)
{
	return served_whole(code) | code->reach.by_cover[CV_COVER_PARTIAL];
}

static struct code code_of(const struct cv_comparison *comparison, struct cv_arena *arena, const struct cv_file *file)
{
	struct code code = { { .arena = arena }, cv_columns_judge(&comparison->columns, arena, file) };

	cv_kernel_index_add(&code.index, &code.reach);
	return code;
}

static void add_to_index(const struct cv_comparison *comparison, struct cv_kernel_index *index,
			 const struct cv_file *file)
{
	struct cv_file_reach reach = cv_columns_judge(&comparison->columns, index->arena, file);

	cv_kernel_index_add(index, &reach);
}

static void join_group(struct kernel_group *group, struct cv_arena *arena, cv_gpu_set gpus, const char *mangled)
{
	group->gpus |= gpus;
	if (gpus)
		cv_vec_push(arena, &group->mangled, mangled);
}

/* Real files have a handful of groups. Past this many, the last takes the rest, and names all their GPUs. */
#define MOST_GROUPS 64

static void add_kernel(kernel_groups *groups, struct cv_arena *arena, cv_gpu_set gpus, const char *mangled)
{
	struct kernel_group *found = groups->count == MOST_GROUPS ? &groups->items[MOST_GROUPS - 1] : NULL;

	if (!gpus)
		return;
	cv_vec_each(group, groups) {
		if (group->gpus == gpus)
			found = group;
	}
	join_group(found ?: cv_vec_add(arena, groups), arena, gpus, mangled);
}

static struct cv_reach lacking(struct cv_reach was, struct cv_reach now)
{
	return (struct cv_reach){ was.runs & ~now.runs & ~now.unknown, was.native & ~now.native & now.runs,
				  was.runs & ~now.runs & now.unknown };
}

/*
 * A kernel is served if any fatbin with its name is, since libraries keep a copy for each SM. That would hide the
 * loss of one of two source files with equal kernel names, so those are also compared as a group.
 */
static struct cv_reach lacking_in_twins(const struct code *from, const struct code *to,
					const struct cv_indexed_unit *unit)
{
	const struct cv_twins *was = cv_kernel_index_twins(&from->index, unit);
	const struct cv_twins *now = cv_kernel_index_twins(&to->index, unit);

	return now && now->count == was->count ? lacking(was->all, now->all) : (struct cv_reach){ 0 };
}

static struct shortfall shortfall_by_cover(const struct code *from, const struct code *to, cv_gpu_set unknown)
{
	return (struct shortfall){
		.runs = served(from) & to->reach.by_cover[CV_COVER_NONE],
		.native = from->reach.by_cover[CV_COVER_NATIVE] & to->reach.by_cover[CV_COVER_JIT],
		.unknown = unknown,
	};
}

static struct shortfall shortfall_of(struct cv_arena *arena, const struct code *from, struct code *to,
				     const struct cv_kernel_index *elsewhere)
{
	struct cv_reach whole =
		lacking((struct cv_reach){ .runs = served(from), .native = from->index.any.native }, to->index.any);
	struct shortfall out = { .runs = whole.runs, .native = whole.native & served(to), .unknown = whole.unknown };

	out.unknown |= served_whole(from) & to->reach.by_cover[CV_COVER_UNKNOWN];
	/* NVIDIA's libraries choose among their kernels by GPU, so what becomes of one of them has no consequence. */
	if (from->reach.nvidia && to->reach.nvidia)
		return shortfall_by_cover(from, to, out.unknown);
	cv_vec_each(unit, &from->index.units) {
		struct cv_reach in_twins = lacking_in_twins(from, to, unit);

		for (size_t i = 0; i < unit->keys.count; i++) {
			const char *mangled = unit->unit->kernels.items[i];
			const struct cv_reach *now = cv_kernel_index_find(&to->index, unit->keys.items[i]);

			now = now ?: cv_kernel_index_find(elsewhere, unit->keys.items[i]);
			now = now ?: cv_kernel_index_find_namesakes(&to->index, mangled);
			if (!now) {
				out.vanished |= unit->reach.runs;
				add_kernel(&out.kernels_unmatched, arena,
					   served_whole(to) & unit->faults, mangled);
				continue;
			}

			struct cv_reach was = *cv_kernel_index_find(&from->index, unit->keys.items[i]);
			struct cv_reach gap = lacking(was, *now);

			add_kernel(&out.kernels_run, arena, (gap.runs | in_twins.runs) & ~out.runs, mangled);
			add_kernel(&out.kernels_native, arena, (gap.native | in_twins.native) & ~out.native, mangled);
			out.unknown |= gap.unknown;
		}
	}
	return out;
}

/** Splits @gpus into those whose loss is a regression, first, and the others. */
static void split_by_target(const struct cv_comparison *comparison, cv_gpu_set gpus, cv_gpu_set halves[2])
{
	halves[0] = cv_comparison_has_targets(comparison) ? gpus & comparison->columns.targeted : gpus;
	halves[1] = gpus & ~halves[0];
}

static const char *some_names(struct cv_arena *arena, const cv_strings *kernels)
{
	size_t count = KERNELS_NAMED;

	while (count > 1 && strlen(cv_text_list(arena, kernels, count)) > NAMES_WIDTH)
		count--;
	return cv_text_list(arena, kernels, count);
}

/** Reports @wording for @kernels, or for the whole of @file when there are none. */
static void report(struct cv_comparison *comparison, const struct cv_file *file, const struct wording *wording,
		   cv_gpu_set gpus, cv_strings kernels)
{
	struct cv_arena *arena = comparison->arena;
	const char *subject = "", *names = "";
	cv_gpu_set halves[2] = { 0, gpus };

	if (wording->is_loss)
		split_by_target(comparison, gpus, halves);
	if (kernels.count) {
		subject = cv_arena_printf(arena, "%zu kernel%s ", kernels.count, cv_text_plural(kernels.count));
		names = cv_arena_printf(arena, ": %s", some_names(arena, &kernels));
	}
	for (size_t i = 0; i < 2; i++) {
		if (!halves[i])
			continue;

		struct cv_change *change =
			cv_comparison_add(comparison, wording->kind, file, "%s%s %s%s", subject,
					  kernels.count > 1 ? wording->of_many : wording->of_one,
					  cv_columns_describe(&comparison->columns, arena, halves[i]), names);

		change->regression = i == 0;
		change->gpus = cv_columns_names(&comparison->columns, arena, halves[i]);
		change->kernels = kernels;
	}
}

/** Returns the GPUs that it reported. */
static cv_gpu_set report_all(struct cv_comparison *comparison, const struct cv_file *file,
			     const struct wording *wording, cv_gpu_set whole, const kernel_groups *groups)
{
	report(comparison, file, wording, whole, (cv_strings){ 0 });
	cv_vec_each(group, groups) {
		report(comparison, file, wording, group->gpus, cv_kernel_names(comparison->arena, &group->mangled));
		whole |= group->gpus;
	}
	return whole;
}

static void report_unknown(struct cv_comparison *comparison, const struct cv_file *file, cv_gpu_set gpus)
{
	cv_gpu_set halves[2];

	split_by_target(comparison, gpus, halves);
	if (!halves[0])
		return;

	struct cv_change *change = cv_comparison_add(
		comparison, CV_CHANGE_GPU_LOST, file, "has code that cannot be judged, and may no longer run on %s",
		cv_columns_describe(&comparison->columns, comparison->arena, halves[0]));

	change->undecided = true;
	change->gpus = cv_columns_names(&comparison->columns, comparison->arena, halves[0]);
}

static bool has_ptx(const struct cv_kernel_index *index, uint16_t sm)
{
	cv_vec_each(unit, &index->units) {
		cv_vec_each(entry, &unit->unit->entries) {
			if (entry->kind == CV_CODE_PTX && entry->arch.sm == sm)
				return true;
		}
	}
	return false;
}

static void compare_demanded_ptx(struct cv_comparison *comparison, const struct cv_file *file,
				 const struct code *before, const struct code *after)
{
	cv_vec_each(target, &comparison->result->targets) {
		if (target->needs_ptx && has_ptx(&before->index, target->sm) && !has_ptx(&after->index, target->sm))
			cv_comparison_add(comparison, CV_CHANGE_PTX_LOST, file,
					  "no longer has PTX for compute_%u, which the target %s asks for", target->sm,
					  target->name)
				->regression = true;
	}
}

static void compare_pair(struct cv_comparison *comparison, struct cv_arena *scratch, const struct cv_file_pair *pair,
			 const struct cv_kernel_index *added)
{
	struct code before = code_of(comparison, scratch, pair->before);
	struct code after = code_of(comparison, scratch, pair->after);
	struct shortfall loss = shortfall_of(scratch, &before, &after, added);
	struct shortfall gain = shortfall_of(scratch, &after, &before, &(struct cv_kernel_index){ 0 });
	cv_gpu_set reported = report_all(comparison, pair->after, &lost, loss.runs, &loss.kernels_run);

	/* A source file whose kernels were renamed as it lost a GPU shows only in this way. */
	cv_vec_each(group, &gain.kernels_unmatched)
		group->gpus &= ~loss.runs & ~loss.unknown;
	reported |= report_all(comparison, pair->after, &unserved, 0, &gain.kernels_unmatched);
	/* Or all that is left for a GPU is a stray fatbin. */
	cv_gpu_set deserted = served(&before) & after.reach.by_cover[CV_COVER_NONE] & loss.vanished;

	report(comparison, pair->after, &lost, deserted & ~reported, (cv_strings){ 0 });
	report_unknown(comparison, pair->after, loss.unknown);
	compare_demanded_ptx(comparison, pair->after, &before, &after);
	report_all(comparison, pair->after, &now_jit, loss.native, &loss.kernels_native);
	report_all(comparison, pair->after, &gained, gain.runs, &gain.kernels_run);
	report_all(comparison, pair->after, &now_native, gain.native, &gain.kernels_native);
}

/** The kernels of @code that lose a GPU when only @everywhere is left, and the GPUs that any of them loses. */
static struct kernel_group left_behind(struct cv_arena *arena, const struct code *code,
				       struct cv_kernel_index *everywhere, bool is_choice)
{
	struct kernel_group all = { 0 }, of_found = { 0 };
	bool any_found = false;

	cv_vec_each(unit, &code->index.units) {
		all.gpus |= unit->keys.count ? 0 : unit->reach.runs | unit->reach.unknown;
		for (size_t i = 0; i < unit->keys.count; i++) {
			const char *kernel = unit->unit->kernels.items[i];
			const struct cv_reach *now = cv_kernel_index_find(everywhere, unit->keys.items[i]) ?:
							     cv_kernel_index_find_namesakes(everywhere, kernel);
			cv_gpu_set gap = unit->reach.runs & ~(now ? now->runs : 0);

			any_found |= now != NULL;
			join_group(&all, arena, gap, kernel);
			join_group(&of_found, arena, now ? gap : 0, kernel);
		}
	}
	/* A kernel that none of the other choices has any more was removed from the source, like any other. */
	return is_choice && any_found ? of_found : all;
}

/** GPU code that is gone from its file is lost on the GPUs for which the new build has it nowhere else. */
static void compare_removed(struct cv_comparison *comparison, struct cv_arena *scratch, const struct cv_file_pair *pair,
			    struct cv_kernel_index *everywhere)
{
	const struct cv_file *file = pair->after ?: pair->before;
	struct code before = code_of(comparison, scratch, pair->before);
	struct kernel_group left = left_behind(scratch, &before, everywhere, pair->is_choice);
	cv_gpu_set gpus = left.gpus, halves[2];
	const char *what = pair->after ? "has no GPU code any more" : "is gone";

	if (!gpus) {
		cv_comparison_add(comparison, CV_CHANGE_GPU_CODE_MOVED, file, "%s; other files have its kernels", what);
		return;
	}
	split_by_target(comparison, gpus, halves);

	cv_strings kernels = cv_kernel_names(comparison->arena, &left.mangled);
	struct cv_change *change = cv_comparison_add(
		comparison, CV_CHANGE_GPU_CODE_REMOVED, file, "%s; nothing else has its kernels for %s", what,
		cv_columns_describe(&comparison->columns, comparison->arena, halves[0] ?: gpus));

	change->gpus = cv_columns_names(&comparison->columns, comparison->arena, halves[0] ?: gpus);
	change->kernels = kernels;
	change->regression = halves[0] && (pair->after || comparison->after_complete);
	change->undecided = halves[0] && !change->regression;
}

static void report_added(struct cv_comparison *comparison, const struct cv_file *file)
{
	cv_strings archs = { 0 };
	cv_tally tally = { 0 };

	cv_tally_add_binary(&tally, comparison->arena, file->binary, CV_TALLY_KERNELS_ONLY);
	cv_vec_each(row, &tally)
		cv_vec_push(comparison->arena, &archs, cv_arch_name(comparison->arena, row->arch, row->kind));
	cv_comparison_add(comparison, CV_CHANGE_GPU_CODE_ADDED, file, "brings GPU code for %s",
			  cv_strings_join(comparison->arena, &archs, " "));
}

static bool has_code(const struct cv_file *file)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };

	return file && cv_judgement_of(&scratch, file, (struct cv_gpu){ 0 }).units.count > 0;
}

void cv_compare_gpus(struct cv_comparison *comparison)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_kernel_index added = { .arena = &arena };
	struct cv_kernel_index everywhere = added;
	bool any_removed = false;

	cv_vec_each(pair, &comparison->pairs) {
		any_removed |= has_code(pair->before) && !has_code(pair->after);
		if (has_code(pair->before) || !has_code(pair->after))
			continue;
		report_added(comparison, pair->after);
		if (!pair->is_choice)
			add_to_index(comparison, &added, pair->after);
	}
	for (size_t i = 0; any_removed && i < comparison->result->after->files.count; i++)
		add_to_index(comparison, &everywhere, comparison->result->after->files.items[i]);
	cv_vec_each(pair, &comparison->pairs) {
		CV_AUTO(arena) struct cv_arena scratch = { 0 };

		if (has_code(pair->before) && has_code(pair->after))
			compare_pair(comparison, &scratch, pair, &added);
		else if (has_code(pair->before))
			compare_removed(comparison, &scratch, pair, &everywhere);
	}
}
