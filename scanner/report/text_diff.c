/* The text of "cuvet diff": the verdict, regressions, other changes and sizes, folded to fit a screen. */
#include <string.h>

#include "formats/base/text.h"
#include "rules/diff/pairing.h"
#include "scanner/report/common/terminal.h"

#define KIND_WIDTH 18
#define REGRESSIONS_SHOWN 5 /* of each kind */
#define OTHERS_SHOWN 3
#define SIZE_CELL_WIDTH 32
#define WIDTH_IN_A_PIPE 100

struct page {
	struct cv_output *out;
	const struct cv_diff_result *diff;
	bool verbose;
	cv_strings inputs; /* of both sides, to shorten paths */
};

static bool same_kind(const struct cv_change *a, const struct cv_change *b)
{
	return a->regression == b->regression && a->undecided == b->undecided && cv_text_equal(a->kind, b->kind);
}

/** Whether @other says the same as @first of another file, or raises the same floor no further. */
static bool is_shown_with(const struct page *page, const struct cv_change *first, const struct cv_change *other)
{
	if (!page->verbose && cv_text_equal(first->kind, "floor-raised"))
		return same_kind(first, other) && cv_text_equal(first->subject, other->subject);
	return same_kind(first, other) && cv_text_equal(first->message, other->message);
}

/** The end of the changes from @first on that are shown as one. */
static const struct cv_change *end_of_group(const struct page *page, const struct cv_change *first)
{
	const struct cv_change *end = first;

	while (end < page->diff->changes.items + page->diff->changes.count && is_shown_with(page, first, end))
		end++;
	return end;
}

static void print_inputs(struct cv_output *out, const char *label, const struct cv_inventory *inventory)
{
	cv_strings inputs = cv_pairing_inputs(out->arena, inventory);

	cv_terminal_print(out, CV_DIM, "%s  ", label);
	cv_terminal_print(out, CV_PLAIN, "%s\n", cv_terminal_fit(out, cv_text_list(out->arena, &inputs, 3), 5));
}

static void print_verdict(const struct page *page)
{
	const struct cv_diff_result *diff = page->diff;
	struct cv_output *out = page->out;
	size_t regressions = 0, others = 0;
	cv_strings names = { 0 };

	for (size_t i = 0; i < diff->changes.count;
	     i = (size_t)(end_of_group(page, &diff->changes.items[i]) - diff->changes.items))
		++*(diff->changes.items[i].regression ? &regressions : &others);
	cv_vec_each(target, &diff->targets)
		cv_vec_push(out->arena, &names, target->name);
	cv_terminal_verdict(out, diff->verdict);
	if (regressions)
		cv_terminal_print(out, CV_PLAIN, "  %zu regression%s", regressions, cv_text_plural(regressions));
	else if (diff->verdict == CV_UNKNOWN)
		cv_terminal_print(out, CV_PLAIN, "  no regression is proved");
	else
		cv_terminal_print(out, CV_PLAIN, others || diff->sizes.count ? "  no regression" : "  no change");
	if (names.count)
		cv_terminal_print(out, CV_PLAIN, " for %s", cv_text_list(out->arena, &names, 4));
	if (others)
		cv_terminal_print(out, CV_PLAIN, ", %zu other change%s", others, cv_text_plural(others));
	cv_terminal_print(out, CV_PLAIN, "\n");
}

static void print_more(struct cv_output *out, const char *text)
{
	cv_terminal_print(out, CV_PLAIN, "%*s", KIND_WIDTH, "");
	cv_terminal_wrap(out, KIND_WIDTH, text);
}

static const char *where(const struct page *page, const struct cv_change *change)
{
	const char *inner = cv_pairing_inner_path(&page->inputs, change->path);

	return cv_arena_printf(page->out->arena, "in %s", *inner ? inner : change->path);
}

static void print_group(const struct page *page, const struct cv_change *first, const struct cv_change *end)
{
	enum cv_style style = first->regression ? CV_RED : first->undecided ? CV_YELLOW : CV_CYAN;
	struct cv_output *out = page->out;
	size_t others = (size_t)(end - first) - 1;

	cv_terminal_print(out, style, "%-*s", KIND_WIDTH, first->kind);
	cv_terminal_wrap(out, KIND_WIDTH, first->message);
	if (!first->path)
		return;
	if (!page->verbose && others) {
		bool alike = cv_text_equal(first->message, end[-1].message);

		print_more(out, cv_arena_printf(out->arena, alike ? "%s and %zu more" : "%s; %zu more raise it too",
						where(page, first), others));
		return;
	}
	for (const struct cv_change *change = first; change < end && change->path; change++) {
		print_more(out, where(page, change));
		for (size_t i = 0; page->verbose && i < change->kernels.count; i++)
			print_more(out, cv_arena_printf(out->arena, "  %s", change->kernels.items[i]));
	}
}

static const char *heading_of(const struct cv_change *change)
{
	return change->regression ? "Regressions" : change->undecided ? "Undecided" : "Other changes";
}

static void print_changes(const struct page *page)
{
	const struct cv_diff_result *diff = page->diff;
	const char *heading = NULL;
	size_t of_kind = 0;

	for (size_t i = 0; i < diff->changes.count;) {
		const struct cv_change *first = &diff->changes.items[i], *end = end_of_group(page, first);
		size_t most = page->verbose ? SIZE_MAX : first->regression ? REGRESSIONS_SHOWN : OTHERS_SHOWN;

		if (!cv_text_equal(heading, heading_of(first)))
			cv_terminal_print(page->out, CV_BOLD, "\n%s\n", heading = heading_of(first));
		if (of_kind++ < most)
			print_group(page, first, end);
		i = (size_t)(end - diff->changes.items);
		if (i < diff->changes.count && same_kind(first, end))
			continue;
		if (of_kind > most)
			cv_terminal_print(page->out, CV_DIM, "%-*sand %zu more (--verbose lists them)\n", KIND_WIDTH,
					  first->kind, of_kind - most);
		of_kind = 0;
	}
}

static const char *size_step(struct cv_arena *arena, uint64_t before, uint64_t after)
{
	return cv_arena_printf(arena, "%8s -> %s", before ? cv_text_size(arena, before) : "none",
			       after ? cv_text_size(arena, after) : "none");
}

static void print_sizes(struct cv_output *out, const struct cv_diff_result *diff)
{
	size_t per_line = CV_MAX((out->width ?: WIDTH_IN_A_PIPE) / (SIZE_CELL_WIDTH + 1), 1u);
	size_t lines = (diff->sizes.count + per_line - 1) / per_line;
	uint64_t before = 0, after = 0;

	if (lines)
		cv_terminal_print(out, CV_BOLD, "\nSize of GPU code\n");
	for (size_t line = 0; line < lines; line++) {
		for (size_t i = line; i < diff->sizes.count; i += lines) {
			const struct cv_size_change *size = &diff->sizes.items[i];
			const char *cell = cv_arena_printf(out->arena, "%-11s %s", size->arch,
							   size_step(out->arena, size->before, size->after));

			cv_terminal_print(out, CV_PLAIN, "%-*s",
					  i + lines < diff->sizes.count ? SIZE_CELL_WIDTH + 1 : 0, cell);
			before += size->before;
			after += size->after;
		}
		cv_terminal_print(out, CV_PLAIN, "\n");
	}
	if (lines)
		cv_terminal_print(out, CV_BOLD, "%-11s %s\n", "total", size_step(out->arena, before, after));
}

int cv_text_write_diff(struct cv_output *out, const struct cv_report *report, struct cv_error *err)
{
	const struct cv_diff_result *diff = report->diff;
	struct page page = { out, diff, report->verbose, cv_pairing_inputs(out->arena, diff->before) };

	(void)err;
	cv_vec_each(input, &diff->after->inputs)
		cv_vec_push(out->arena, &page.inputs, (*input)->path);
	/* With several inputs on a side, a path needs its input to be told from the others. */
	if (page.inputs.count > 2)
		page.inputs.count = 0;
	print_inputs(out, "old", diff->before);
	print_inputs(out, "new", diff->after);
	print_verdict(&page);
	print_changes(&page);
	print_sizes(out, diff);
	cv_terminal_unread(out, diff->before, report->verbose);
	cv_terminal_unread(out, diff->after, report->verbose);
	return 0;
}
