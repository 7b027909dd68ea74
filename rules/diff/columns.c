#include "rules/diff/columns.h"

#include "formats/base/buffer.h"
#include "formats/base/text.h"
#include "rules/model/driver/judgement.h"

#define MOST_COLUMNS 64
#define FAMILIES_NAMED 4

static int compare_columns(const void *left, const void *right)
{
	const struct cv_column *a = left;
	const struct cv_column *b = right;

	return CV_COMPARE(a->gpu.sm, b->gpu.sm) ?: cv_version_compare(a->gpu.cuda, b->gpu.cuda);
}

static bool is_targeted(const cv_targets *targets, struct cv_gpu gpu, bool any_driver)
{
	cv_vec_each(target, targets) {
		if (target->sm == gpu.sm && (any_driver || cv_version_compare(target->cuda, gpu.cuda) == 0))
			return true;
	}
	return false;
}

static void add_column(struct cv_columns *columns, struct cv_arena *arena, const cv_generations *generations,
		       struct cv_gpu gpu)
{
	struct cv_column column = { gpu, gpu.sm == CV_SM_FUTURE ? "future" : cv_arena_printf(arena, "sm_%u", gpu.sm),
				    NULL };

	cv_vec_each(other, &columns->list) {
		if (compare_columns(other, &column) == 0)
			return;
	}
	cv_vec_each(generation, generations) {
		if (generation->sm == gpu.sm)
			column.generation = generation;
	}
	cv_vec_push(arena, &columns->list, column);
}

int cv_columns_init(struct cv_columns *columns, struct cv_arena *arena, const cv_targets *targets, struct cv_error *err)
{
	cv_generations generations = cv_generations_list(arena);

	*columns = (struct cv_columns){ 0 };
	cv_vec_each(target, targets) {
		if (target->sm)
			add_column(columns, arena, &generations, cv_gpu_of_target(target));
	}
	cv_vec_each(generation, &generations) {
		struct cv_gpu gpu = { .sm = generation->sm };

		if (!is_targeted(targets, gpu, true))
			add_column(columns, arena, &generations, gpu);
	}
	add_column(columns, arena, &generations, CV_GPU_FUTURE);
	if (columns->list.count > MOST_COLUMNS)
		return cv_error_set(err, CV_EUSAGE,
				    "one diff compares up to %d pairs of GPU and driver, and these targets make it %zu",
				    MOST_COLUMNS, columns->list.count);
	cv_vec_sort(&columns->list, compare_columns);
	for (size_t i = 0; i < columns->list.count; i++) {
		const struct cv_column *column = &columns->list.items[i];

		if (is_targeted(targets, column->gpu, false))
			columns->targeted |= (cv_gpu_set)1 << i;
		else if (column->generation && column->generation->tegra)
			columns->tegra |= (cv_gpu_set)1 << i;
	}
	return 0;
}

struct cv_file_reach cv_columns_judge(const struct cv_columns *columns, struct cv_arena *arena,
				      const struct cv_file *file)
{
	cv_gpu_set skipped = cv_text_equal(file->binary->host.machine, "x86_64") ? columns->tegra : 0;
	struct cv_file_reach out = { 0 };

	for (size_t column = 0; column < columns->list.count; column++) {
		CV_AUTO(arena) struct cv_arena scratch = { 0 };
		struct cv_judgement judgement = cv_judgement_of(&scratch, file, columns->list.items[column].gpu);
		cv_gpu_set bit = (cv_gpu_set)1 << column & ~skipped;

		out.nvidia = judgement.nvidia;
		out.by_cover[cv_judgement_cover(&judgement)] |= bit;
		if (!out.units.items) {
			out.units.count = out.units.capacity = judgement.units.count;
			out.units.items = cv_arena_alloc(arena, out.units.count, sizeof(*out.units.items));
		}
		for (size_t i = 0; i < judgement.units.count; i++) {
			const struct cv_judged_unit *judged = &judgement.units.items[i];
			struct cv_unit_reach *unit = &out.units.items[i];
			enum cv_outcome outcome = judged->choice.outcome;

			unit->unit = judged->unit;
			unit->reach.native |= outcome == CV_RUNS_NATIVE ? bit : 0;
			unit->reach.runs |= outcome <= CV_RUNS_BY_JIT ? bit : 0;
			unit->reach.unknown |= outcome == CV_UNDECIDED ? bit : 0;
			if (outcome > CV_UNDECIDED &&
			    (outcome != CV_FAILS_NO_CODE || !cv_judgement_excuses(&judgement, judged)))
				unit->faults |= bit;
		}
	}
	return out;
}

cv_strings cv_columns_names(const struct cv_columns *columns, struct cv_arena *arena, cv_gpu_set set)
{
	cv_strings names = { 0 };

	for (size_t i = 0; i < columns->list.count; i++) {
		if ((set >> i & 1) && !cv_strings_contain(&names, columns->list.items[i].name))
			cv_vec_push(arena, &names, columns->list.items[i].name);
	}
	return names;
}

const char *cv_columns_describe(const struct cv_columns *columns, struct cv_arena *arena, cv_gpu_set set)
{
	const struct cv_generation *last = NULL;
	struct cv_buffer text = { 0 };
	cv_strings families = { 0 };
	bool future = false;
	size_t count = 0;

	for (size_t i = 0; i < columns->list.count; i++) {
		const struct cv_column *column = &columns->list.items[i];

		future |= (set >> i & 1) && column->gpu.sm == CV_SM_FUTURE;
		if (!(set >> i & 1) || column->gpu.sm == CV_SM_FUTURE)
			continue;
		cv_buffer_printf(&text, "%s%s", count++ ? " " : "", column->name);
		if (cv_version_known(column->gpu.cuda))
			cv_buffer_printf(&text, " at CUDA %s", cv_version_text(arena, column->gpu.cuda));
		last = column->generation;
		if (last && !cv_strings_contain(&families, last->family))
			cv_vec_push(arena, &families, last->family);
	}
	if (count == 1 && last)
		cv_buffer_printf(&text, " (%s)", last->examples);
	else if (families.count && families.count <= FAMILIES_NAMED)
		cv_buffer_printf(&text, " (%s)", cv_strings_join(arena, &families, ", "));
	if (future)
		cv_buffer_puts(&text, count ? " and future GPUs" : "future GPUs");
	return cv_buffer_finish(&text, arena);
}
