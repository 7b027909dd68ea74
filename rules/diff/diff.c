#include "rules/diff/diff.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "formats/model/tally.h"
#include "rules/diff/comparison.h"

/* A rebuild moves sizes a little, through the paths and hashes in names. It takes both of these to be news. */
#define LEAST_SIZE_CHANGE 4096
#define LEAST_SIZE_CHANGE_PERCENT 1

static const char *const kind_names[CV_CHANGE_KINDS] = {
	[CV_CHANGE_MACHINE] = "machine-changed",
	[CV_CHANGE_GPU_CODE_REMOVED] = "gpu-code-removed",
	[CV_CHANGE_GPU_LOST] = "gpu-lost",
	[CV_CHANGE_PTX_LOST] = "ptx-lost",
	[CV_CHANGE_ENGINE] = "engine-changed",
	[CV_CHANGE_NOW_UNLOADABLE] = "now-unloadable",
	[CV_CHANGE_DRIVER_RAISED] = "driver-raised",
	[CV_CHANGE_FLOOR_RAISED] = "floor-raised",
	[CV_CHANGE_LIBRARY_ADDED] = "library-added",
	[CV_CHANGE_NOW_JIT] = "now-jit",
	[CV_CHANGE_GPU_GAINED] = "gpu-gained",
	[CV_CHANGE_NOW_NATIVE] = "now-native",
	[CV_CHANGE_NOW_LOADABLE] = "now-loadable",
	[CV_CHANGE_DRIVER_LOWERED] = "driver-lowered",
	[CV_CHANGE_FLOOR_LOWERED] = "floor-lowered",
	[CV_CHANGE_LIBRARY_DROPPED] = "library-dropped",
	[CV_CHANGE_GPU_CODE_ADDED] = "gpu-code-added",
	[CV_CHANGE_GPU_CODE_MOVED] = "gpu-code-moved",
	[CV_CHANGE_CXX_ABI] = "cxx-abi-changed",
	[CV_CHANGE_REQUIREMENT] = "requirement-changed",
	[CV_CHANGE_TAG] = "tag-changed",
	[CV_CHANGE_COMPONENT] = "component",
};

struct cv_change *cv_comparison_add(struct cv_comparison *comparison, enum cv_change_kind kind,
				    const struct cv_file *file, const char *format, ...)
{
	struct cv_change *change = cv_vec_add(comparison->arena, &comparison->result->changes);
	va_list args;

	va_start(args, format);
	change->message = cv_arena_vprintf(comparison->arena, format, args);
	va_end(args);
	change->kind = kind_names[kind];
	change->path = file ? file->path : NULL;
	change->file = file;
	return change;
}

static size_t rank_of(const struct cv_change *change)
{
	size_t rank = 0;

	while (kind_names[rank] != change->kind)
		rank++;
	return rank;
}

static int compare_changes(const void *left, const void *right)
{
	const struct cv_change *a = left;
	const struct cv_change *b = right;
	int order = CV_COMPARE(b->regression, a->regression) ?: CV_COMPARE(b->undecided, a->undecided);

	order = order ?: CV_COMPARE(rank_of(a), rank_of(b)) ?: CV_COMPARE(a->kernels.count > 0, b->kernels.count > 0);
	/* Of the files that raise one floor, the one that raises it most comes first. */
	order = order ?: cv_text_compare(a->subject, b->subject) ?: strverscmp(b->after ?: "", a->after ?: "");
	return order ?: strverscmp(a->message, b->message) ?: cv_text_compare(a->path, b->path);
}

static bool is_news(const struct cv_size_change *size)
{
	uint64_t step = CV_MAX(size->before, size->after) - CV_MIN(size->before, size->after);

	return !size->before != !size->after ||
	       (step >= LEAST_SIZE_CHANGE && step >= size->before / 100 * LEAST_SIZE_CHANGE_PERCENT);
}

static void compare_sizes(struct cv_diff_result *result, struct cv_arena *arena)
{
	cv_tally before = cv_tally_of_inventory(arena, result->before, CV_TALLY_KERNELS_ONLY);
	cv_tally after = cv_tally_of_inventory(arena, result->after, CV_TALLY_KERNELS_ONLY);
	bool news = false;

	for (size_t i = 0, j = 0; i < before.count || j < after.count;) {
		int order = CV_COMPARE(i == before.count, j == after.count);

		order = order ?: CV_COMPARE(before.items[i].kind, after.items[j].kind);
		order = order ?: cv_arch_compare(before.items[i].arch, after.items[j].arch);

		const struct cv_tally_row *row = order <= 0 ? &before.items[i] : &after.items[j];
		struct cv_size_change *size = cv_vec_add(arena, &result->sizes);

		size->arch = cv_arch_name(arena, row->arch, row->kind);
		size->before = order <= 0 ? before.items[i++].size : 0;
		size->after = order >= 0 ? after.items[j++].size : 0;
		news |= is_news(size);
	}
	if (!news)
		result->sizes.count = 0;
}

static enum cv_verdict verdict_of(const struct cv_comparison *comparison)
{
	enum cv_verdict verdict = comparison->before_complete && comparison->after_complete ? CV_PASS : CV_UNKNOWN;

	cv_vec_each(change, &comparison->result->changes) {
		if (change->regression)
			return CV_FAIL;
		if (change->undecided)
			verdict = CV_UNKNOWN;
	}
	return verdict;
}

/* A change comes of the layer that deleted its file or the library that it now lacks, or else of its file's own. */
static void name_steps(struct cv_diff_result *result, const struct cv_volume *volume)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_map deleted = { 0 };

	cv_vec_each(removed, &volume->image->removed) {
		if (cv_map_get(&volume->by_name, removed->name))
			continue;
		cv_map_put(&deleted, &scratch, removed->name, removed);
		cv_map_put(&deleted, &scratch, removed->binary->host.soname ?: cv_path_base(removed->name), removed);
	}
	cv_vec_each(change, &result->changes) {
		const struct cv_file *file = change->file;
		bool is_there = file && cv_file_root(file) == volume;
		const char *lost = is_there ? change->after : file ? file->name : NULL;
		const struct cv_removed *removed = lost ? cv_map_get(&deleted, lost) : NULL;

		if (!removed && !is_there)
			continue;
		change->layer = removed ? removed->removed_by : file->layer;
		change->step = cv_image_step(volume->image, change->layer);
	}
}

int cv_diff_run(struct cv_diff_result *result, struct cv_arena *arena, const struct cv_limits *limits,
		struct cv_error *err)
{
	struct cv_settings settings = { .limits = limits };
	struct cv_comparison comparison = {
		.arena = arena,
		.settings = &settings,
		.result = result,
		.before_complete = cv_inventory_complete(result->before),
		.after_complete = cv_inventory_complete(result->after),
	};

	CV_TRY(cv_columns_init(&comparison.columns, arena, &result->targets, err));
	CV_TRY(cv_overview_init(&comparison.before, arena, result->before, &settings, err));
	CV_TRY(cv_overview_init(&comparison.after, arena, result->after, &settings, err));
	cv_compare_files(&comparison);
	cv_compare_gpus(&comparison);
	cv_compare_other_code(&comparison);
	cv_compare_drivers(&comparison);
	cv_compare_floors(&comparison);
	CV_TRY(cv_compare_libraries(&comparison, err));
	CV_TRY(cv_compare_refusals(&comparison, err));
	cv_compare_packages(&comparison);
	cv_compare_components(&comparison);
	cv_vec_each(volume, &result->after->volumes) {
		if (cv_volume_is_subject_image(*volume))
			name_steps(result, *volume);
	}
	cv_vec_sort(&result->changes, compare_changes);
	compare_sizes(result, arena);
	result->verdict = verdict_of(&comparison);
	return 0;
}
