/* Which GPUs run it, from which driver on, and what its device code is made of. */
#include <string.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"
#include "formats/model/tally.h"
#include "rules/assess/coverage.h"
#include "scanner/report/text_scan/page.h"

#define BAR_WIDTH 20
#define SHARE_LINE_WIDTH 70u /* with a full bar and a note */
#define TARGETS_SHOWN 10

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
	cv_generations generations = cv_report_generations(page->report, page->arena);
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

/* Jetsons stand apart, since their rules do. */
static const char *family_of(const struct cv_generation *generation)
{
	return generation->tegra ? "Jetson" : generation->family;
}

/* "Ampere sm_80/86, Hopper sm_90, Jetson sm_87". */
static const char *generation_names(const struct cv_page *page, const generation_list *list)
{
	struct cv_buffer text = { 0 };
	cv_strings families = { 0 };

	for (int tegra = 0; tegra <= 1; tegra++) {
		cv_vec_each(item, list) {
			if ((*item)->tegra == tegra && !cv_strings_contain(&families, family_of(*item)))
				cv_vec_push(page->arena, &families, family_of(*item));
		}
	}
	cv_vec_each(family, &families) {
		const char *before = " sm_";

		cv_buffer_printf(&text, "%s%s", text.size ? ", " : "", *family);
		cv_vec_each(item, list) {
			if (strcmp(family_of(*item), *family) != 0)
				continue;
			cv_buffer_printf(&text, "%s%u", before, (*item)->sm);
			before = "/";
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

/* "550 (CUDA 12.4) or later@scope: a.so has zstd fatbins". */
static const char *driver_text(const struct cv_page *page, struct cv_driver_floor floor, const char *scope)
{
	const char *level = cv_arena_printf(page->arena, "CUDA %s", cv_version_text(page->arena, floor.cuda));

	if (cv_version_known(floor.driver))
		level = cv_arena_printf(page->arena, "%u (%s)", floor.driver.part[0], level);
	return cv_arena_printf(page->arena, "%s or later%s: %s%s%s", level, scope,
			       floor.file ? cv_page_name(page, floor.file) : "", floor.file ? " " : "", floor.reason);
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
		cv_page_row(page, CV_PLAIN, "", "  driver %s", driver_text(page, floor, ""));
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

/* That a GPU needs a driver that knows it goes without saying: only what the artifact adds to that counts. */
static bool needs_newer(const struct column *column, struct cv_version oldest)
{
	return !column->generation->tegra && column->floor.file && cv_version_compare(column->floor.cuda, oldest) > 0;
}

/* A row for each newer driver that some GPUs need. */
static void print_newer_drivers(const struct cv_page *page, const columns *all, struct cv_version oldest)
{
	for (;;) {
		struct cv_driver_floor next = { 0 };
		struct cv_buffer scope = { 0 };

		cv_vec_each(column, all) {
			if (needs_newer(column, oldest) &&
			    (!next.file || cv_version_compare(column->floor.cuda, next.cuda) < 0))
				next = column->floor;
		}
		if (!next.file)
			return;
		cv_vec_each(column, all) {
			if (needs_newer(column, oldest) && cv_version_compare(column->floor.cuda, next.cuda) == 0)
				cv_buffer_printf(&scope, "%s%u", scope.size ? "/" : " on sm_", column->generation->sm);
		}
		cv_page_row(page, CV_PLAIN, "driver", "%s",
			    driver_text(page, next, cv_buffer_finish(&scope, page->arena)));
		oldest = next.cuda;
	}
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
		cv_page_row(page, CV_PLAIN, "driver", "%s", driver_text(page, floor, ""));
	if (!page->verbose)
		print_newer_drivers(page, &all, floor.cuda);
}

static int compare_releases(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *toolkits_text(const struct cv_page *page, cv_strings *toolkits)
{
	cv_vec_sort(toolkits, compare_releases);
	if (!toolkits->count)
		return "";
	if (toolkits->count <= cv_page_most(page, 2))
		return cv_arena_printf(page->arena, ", built with CUDA %s",
				       cv_strings_join(page->arena, toolkits, ", "));
	return cv_arena_printf(page->arena, ", built with CUDA %s to %s", toolkits->items[0],
			       toolkits->items[toolkits->count - 1]);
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
	for (size_t i = 0; i < CV_FORMS; i++) {
		if (counts[i])
			cv_vec_push(page->arena, &parts, cv_page_count(page, counts[i], nouns[i]));
	}
	return cv_arena_printf(page->arena, "%s in %s%s", cv_text_size(page->arena, size),
			       cv_strings_join(page->arena, &parts, ", "), toolkits_text(page, &toolkits));
}

static void print_share(const struct cv_page *page, const struct cv_tally_row *row, uint64_t total, uint64_t largest)
{
	static const char bar[BAR_WIDTH + 1] = "####################";
	double percent = total ? 100 * (double)row->size / (double)total : 0;
	int width = page->out->width && page->out->width < SHARE_LINE_WIDTH ? BAR_WIDTH / 2 : BAR_WIDTH;
	int length = largest ? (int)(width * (double)row->size / (double)largest + 0.5) : 0;
	const char *share = percent < 1 ? "<1" : cv_arena_printf(page->arena, "%.0f", percent);
	const char *note = row->kind == CV_CODE_UNKNOWN ? "of an unknown kind" : NULL;

	if (cv_version_known(row->isa))
		note = cv_arena_printf(page->arena, "PTX ISA %s", cv_version_text(page->arena, row->isa));
	cv_terminal_print(page->out, CV_PLAIN, "  %-12s%9s %3s%%", cv_arch_name(page->arena, row->arch, row->kind),
			  cv_text_size(page->arena, row->size), share);
	if (length || note)
		cv_terminal_print(page->out, CV_DIM, "  %-*.*s", note ? width + 2 : 0, length, bar);
	cv_terminal_print(page->out, CV_PLAIN, "%s\n", note ?: "");
}

static int compare_larger_first(const void *left, const void *right)
{
	return CV_COMPARE(*(const uint64_t *)right, *(const uint64_t *)left);
}

/* With very many targets, those that take the least room share one line. */
static uint64_t smallest_with_a_line(const struct cv_page *page, const cv_tally *tally)
{
	if (tally->count <= cv_page_most(page, TARGETS_SHOWN))
		return 0;

	uint64_t *sizes = cv_arena_alloc(page->arena, tally->count, sizeof(*sizes));

	for (size_t i = 0; i < tally->count; i++)
		sizes[i] = tally->items[i].size;
	cv_vec_sort_items(sizes, tally->count, sizeof(*sizes), compare_larger_first);
	return sizes[TARGETS_SHOWN - 2];
}

void cv_page_device_code(const struct cv_page *page)
{
	cv_tally tally = cv_tally_of_inventory(page->arena, page->inventory, CV_TALLY_KERNELS_ONLY);
	uint64_t smallest = smallest_with_a_line(page, &tally);
	uint64_t total = 0;
	uint64_t largest = 0;
	struct cv_version isa = { 0 };
	cv_tally rest = { 0 };

	if (!tally.count)
		return;
	cv_vec_each(row, &tally) {
		total += row->size;
		largest = CV_MAX(largest, row->size);
	}
	cv_page_heading(page, "GPU code", describe_units(page, total));
	cv_vec_each(row, &tally) {
		if (row->size >= smallest) {
			print_share(page, row, total, largest);
			continue;
		}
		cv_vec_push(page->arena, &rest, *row);
		isa = cv_version_compare(row->isa, isa) > 0 ? row->isa : isa;
	}
	if (rest.count)
		cv_page_row(page, CV_PLAIN, "smaller", "%s%s%s", cv_page_targets(page, &rest),
			    cv_version_known(isa) ? "; PTX ISA up to " : "", cv_version_text(page->arena, isa) ?: "");
}
