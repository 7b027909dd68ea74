#include "scanner/report/text_scan/page.h"

#include <inttypes.h>
#include <string.h>

#include "formats/base/buffer.h"
#include "formats/base/path.h"
#include "formats/base/text.h"

size_t cv_page_most(const struct cv_page *page, size_t most)
{
	return page->verbose ? SIZE_MAX : most;
}

void cv_page_heading(const struct cv_page *page, const char *title, const char *note)
{
	if (!note) {
		cv_terminal_print(page->out, CV_BOLD, "\n%s\n", title);
		return;
	}
	cv_terminal_print(page->out, CV_BOLD, "\n%-*s ", (int)CV_PAGE_COLUMN - 1, title);
	cv_terminal_wrap(page->out, CV_PAGE_COLUMN, note);
}

void cv_page_row(const struct cv_page *page, enum cv_style style, const char *label, const char *format, ...)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	va_list args;

	va_start(args, format);
	const char *text = cv_arena_vprintf(&scratch, format, args);
	va_end(args);
	cv_terminal_print(page->out, style, "  %-*s ", (int)CV_PAGE_COLUMN - 3, label);
	cv_terminal_wrap(page->out, CV_PAGE_COLUMN, text);
}

void cv_page_folded(const struct cv_page *page, size_t count, size_t shown)
{
	if (count > shown)
		cv_terminal_print(page->out, CV_DIM, "  and %s (--verbose lists them)\n",
				  cv_page_count(page, count - shown, "other"));
}

const char *cv_page_path(const struct cv_page *page, const struct cv_file *file)
{
	return cv_report_short_path(page->report, file->path);
}

const char *cv_page_name(const struct cv_page *page, const struct cv_file *file)
{
	return page->verbose ? cv_page_path(page, file) : cv_path_base(file->path);
}

const char *cv_page_names(const struct cv_page *page, const cv_files *files, size_t most)
{
	cv_strings names = { 0 };

	cv_vec_each(file, files)
		cv_vec_push(page->arena, &names, cv_page_name(page, *file));
	return cv_text_list(page->arena, &names, cv_page_most(page, most));
}

const char *cv_page_targets(const struct cv_page *page, const cv_tally *tally)
{
	struct cv_buffer text = { 0 };

	cv_vec_each(row, tally) {
		const char *name = cv_arch_name(page->arena, row->arch, row->kind);

		if (row > tally->items && row[-1].kind == row->kind)
			cv_buffer_printf(&text, "/%s", strchr(name, '_') + 1);
		else
			cv_buffer_printf(&text, "%s%s", text.size ? ", " : "", name);
	}
	return cv_buffer_finish(&text, page->arena);
}

const char *cv_page_number(const struct cv_page *page, uint64_t number)
{
	const char *tail = "";

	for (; number >= 1000; number /= 1000)
		tail = cv_arena_printf(page->arena, ",%03" PRIu64 "%s", number % 1000, tail);
	return cv_arena_printf(page->arena, "%" PRIu64 "%s", number, tail);
}

const char *cv_page_count(const struct cv_page *page, uint64_t count, const char *noun)
{
	return cv_arena_printf(page->arena, "%s %s%s", cv_page_number(page, count), noun, count == 1 ? "" : "s");
}
