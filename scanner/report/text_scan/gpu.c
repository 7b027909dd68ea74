/* Which GPUs run it, from which driver on, and what its device code is made of. */
#include <string.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"
#include "formats/model/tally.h"
#include "rules/gpu/coverage.h"
#include "scanner/report/text_scan/page.h"

#define BAR_WIDTH 20
#define TARGETS_SHOWN 14
#define TOOLKITS_SHOWN 4

struct column {
	const struct cv_generation *generation;
	enum cv_cover cover;
	struct cv_driver_floor floor;
};

typedef CV_VEC(struct column) columns;
typedef CV_VEC(const struct cv_generation *) generation_list;

/* Best first. */
static const struct {
	enum cv_cover cover;
	const char *label;
	enum cv_style style;
} cover_rows[] = {
	{ CV_COVER_NATIVE, "native", CV_GREEN },    { CV_COVER_JIT, "JIT", CV_CYAN },
	{ CV_COVER_PARTIAL, "partial", CV_YELLOW }, { CV_COVER_UNKNOWN, "unknown", CV_YELLOW },
	{ CV_COVER_NONE, "none", CV_RED },
};

static columns judge(const struct cv_page *page)
{
	cv_generations generations = cv_coverage_generations(page->arena);
	columns list = { 0 };

	cv_vec_each(generation, &generations) {
		struct column column = { .generation = generation };

		column.cover = cv_coverage_of_inventory(page->inventory, (struct cv_gpu){ .sm = generation->sm });
		if (column.cover == CV_COVER_NOT_JUDGED)
			continue;
		if (column.cover != CV_COVER_NONE)
			column.floor = cv_coverage_driver_floor(page->arena, page->inventory, NULL, generation->sm);
		cv_vec_push(page->arena, &list, column);
	}
	return list;
}

/* "Ampere sm_80 86, Hopper sm_90, Jetson sm_87": Jetsons stand apart, since their rules do. */
static const char *generation_names(const struct cv_page *page, const generation_list *list)
{
	struct cv_buffer text = { 0 };
	const char *previous = NULL;

	for (int tegra = 0; tegra <= 1; tegra++) {
		cv_vec_each(item, list) {
			const char *family = tegra ? "Jetson" : (*item)->family;

			if ((*item)->tegra != tegra)
				continue;
			if (cv_text_equal(family, previous))
				cv_buffer_printf(&text, "/%u", (*item)->sm);
			else
				cv_buffer_printf(&text, "%s%s sm_%u", previous ? ", " : "", family, (*item)->sm);
			previous = family;
		}
	}
	return cv_buffer_finish(&text, page->arena);
}

static void print_gaps(const struct cv_page *page, const generation_list *list)
{
	cv_page_files lacking = { 0 };

	cv_vec_each(file, &page->gpu_files) {
		bool lacks = false;

		cv_vec_each(item, list) {
			enum cv_cover cover = cv_coverage_of_file(*file, (struct cv_gpu){ .sm = (*item)->sm });

			lacks |= cover == CV_COVER_NONE || cover == CV_COVER_PARTIAL;
		}
		if (lacks)
			cv_vec_push(page->arena, &lacking, *file);
	}
	if (lacking.count)
		cv_page_row(page, CV_PLAIN, "", "kernels are missing in %s", cv_page_names(page, &lacking, 2));
}

static const char *driver_text(const struct cv_page *page, struct cv_driver_floor floor)
{
	const char *cuda = cv_version_text(page->arena, floor.cuda);

	if (!cv_version_known(floor.driver))
		return cv_arena_printf(page->arena, "CUDA %s", cuda);
	return cv_arena_printf(page->arena, "%u (CUDA %s)", floor.driver.part[0], cuda);
}

static void print_generation(const struct cv_page *page, const struct column *column, enum cv_style style,
			     const char *label)
{
	const struct cv_generation *generation = column->generation;
	struct cv_driver_floor floor = column->floor;

	cv_page_row(page, style, label, "%s sm_%u: %s", generation->family, generation->sm, generation->examples);
	if (generation->tegra)
		floor.driver = (struct cv_version){ 0 };
	if (cv_version_known(floor.cuda))
		cv_page_row(page, CV_PLAIN, "", "  driver %s or later: %s", driver_text(page, floor), floor.reason);
}

static void print_covers(const struct cv_page *page, const columns *all)
{
	for (size_t i = 0; i < CV_COUNT(cover_rows); i++) {
		generation_list list = { 0 };

		cv_vec_each(column, all) {
			if (column->cover != cover_rows[i].cover)
				continue;
			cv_vec_push(page->arena, &list, column->generation);
			if (page->verbose)
				print_generation(page, column, cover_rows[i].style, cover_rows[i].label);
		}
		if (list.count && !page->verbose)
			cv_page_row(page, cover_rows[i].style, cover_rows[i].label, "%s",
				    generation_names(page, &list));
		if (list.count && cover_rows[i].cover == CV_COVER_PARTIAL)
			print_gaps(page, &list);
	}
}

/* "570 for sm_100/120": the GPUs for which the oldest driver is not enough. */
static void print_newer_drivers(const struct cv_page *page, const columns *all, struct cv_version oldest)
{
	struct cv_buffer text = { 0 };
	struct cv_version previous = oldest;

	cv_vec_each(column, all) {
		if (column->generation->tegra || cv_version_compare(column->floor.cuda, oldest) <= 0)
			continue;
		if (cv_version_compare(column->floor.cuda, previous) == 0)
			cv_buffer_printf(&text, "/%u", column->generation->sm);
		else
			cv_buffer_printf(&text, "%s%s for sm_%u", text.size ? ", " : "",
					 driver_text(page, column->floor), column->generation->sm);
		previous = column->floor.cuda;
	}
	if (text.size)
		cv_page_row(page, CV_PLAIN, "", "%s", cv_buffer_finish(&text, page->arena));
}

void cv_page_coverage(const struct cv_page *page)
{
	struct cv_driver_floor floor = cv_coverage_driver_floor(page->arena, page->inventory, NULL, 0);
	columns all = judge(page);

	if (all.count)
		cv_page_heading(page, "Runs on", NULL);
	else if (cv_inventory_complete(page->inventory))
		cv_page_heading(page, "Runs on", "no GPU kernels to judge");
	else
		cv_page_heading(page, "Runs on", "no GPU kernels to judge in what could be read");
	print_covers(page, &all);
	if (cv_version_known(floor.cuda))
		cv_page_row(page, CV_PLAIN, "driver", "%s or later: %s", driver_text(page, floor), floor.reason);
	if (!page->verbose)
		print_newer_drivers(page, &all, floor.cuda);
}

static const char *describe_units(const struct cv_page *page, uint64_t size)
{
	static const char *const nouns[CV_FORMS] = { "fatbin", "bare cubin", "PTX module" };
	uint64_t counts[CV_FORMS] = { 0 };
	struct cv_map seen = { 0 };
	cv_strings toolkits = { 0 };
	cv_strings parts = { 0 };

	cv_vec_each(file, &page->files) {
		cv_vec_each(unit, &(*file)->binary->units) {
			const char *toolkit = cv_version_text(page->arena, unit->toolkit);

			if (!cv_unit_has_kernels(unit))
				continue;
			counts[unit->form]++;
			if (toolkit && !cv_map_put(&seen, page->arena, toolkit, toolkit))
				cv_vec_push(page->arena, &toolkits, toolkit);
		}
	}
	cv_strings_sort_unique(&toolkits);
	for (size_t i = 0; i < CV_FORMS; i++) {
		if (counts[i])
			cv_vec_push(page->arena, &parts, cv_page_count(page, counts[i], nouns[i]));
	}
	return cv_arena_printf(page->arena, "%s in %s%s%s", cv_text_size(page->arena, size),
			       cv_strings_join(page->arena, &parts, ", "), toolkits.count ? ", built with CUDA " : "",
			       cv_text_list(page->arena, &toolkits, cv_page_most(page, TOOLKITS_SHOWN)));
}

static void print_share(const struct cv_page *page, const struct cv_tally_row *row, uint64_t total, uint64_t largest)
{
	static const char bar[BAR_WIDTH + 1] = "####################";
	double percent = total ? 100 * (double)row->size / (double)total : 0;
	int length = largest ? (int)(BAR_WIDTH * (double)row->size / (double)largest + 0.5) : 0;
	const char *share = percent < 1 ? "<1" : cv_arena_printf(page->arena, "%.0f", percent);
	const char *note = row->kind == CV_CODE_UNKNOWN ? "of an unknown kind" : NULL;

	if (cv_version_known(row->isa))
		note = cv_arena_printf(page->arena, "PTX ISA %s", cv_version_text(page->arena, row->isa));
	cv_terminal_print(page->out, CV_PLAIN, "  %-12s%9s %3s%%", cv_arch_name(page->arena, row->arch, row->kind),
			  cv_text_size(page->arena, row->size), share);
	if (length || note)
		cv_terminal_print(page->out, CV_DIM, "  %-*.*s", note ? BAR_WIDTH + 2 : 0, length, bar);
	cv_terminal_print(page->out, CV_PLAIN, "%s\n", note ?: "");
}

static int compare_larger_first(const void *left, const void *right)
{
	return CV_COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* With very many targets, those that take the least room share one line. */
static uint64_t smallest_with_a_line(const struct cv_page *page, const cv_tally *tally)
{
	CV_VEC(uint64_t) sizes = { 0 };

	if (tally->count <= cv_page_most(page, TARGETS_SHOWN))
		return 0;
	cv_vec_each(row, tally)
		cv_vec_push(page->arena, &sizes, row->size);
	cv_vec_sort(&sizes, compare_larger_first);
	return sizes.items[TARGETS_SHOWN - 2];
}

void cv_page_device_code(const struct cv_page *page)
{
	cv_tally tally = cv_tally_of_inventory(page->arena, page->inventory, CV_TALLY_KERNELS_ONLY);
	uint64_t smallest = smallest_with_a_line(page, &tally);
	uint64_t total = 0;
	uint64_t largest = 0;
	cv_strings rest = { 0 };

	if (!tally.count)
		return;
	cv_vec_each(row, &tally) {
		total += row->size;
		largest = CV_MAX(largest, row->size);
	}
	cv_page_heading(page, "GPU code", describe_units(page, total));
	cv_vec_each(row, &tally) {
		const char *name = cv_arch_name(page->arena, row->arch, row->kind);
		const char *isa = cv_version_text(page->arena, row->isa);

		if (row->size >= smallest)
			print_share(page, row, total, largest);
		else
			cv_vec_push(page->arena, &rest,
				    isa ? cv_arena_printf(page->arena, "%s (ISA %s)", name, isa) : name);
	}
	if (rest.count)
		cv_page_row(page, CV_PLAIN, "smaller", "%s", cv_strings_join(page->arena, &rest, ", "));
}
