#include "scanner/report/common/finding_text.h"

#include "formats/base/buffer.h"
#include "formats/base/text.h"

#define KERNELS_SHOWN 20

static void add_line(struct cv_buffer *text, struct cv_arena *arena, const char *label, const char *line)
{
	if (line && *line)
		cv_buffer_printf(text, "\n%s%s", label, cv_text_printable(arena, line));
}

const char *cv_finding_text(struct cv_arena *arena, const struct cv_finding *finding)
{
	struct cv_buffer text = { 0 };

	cv_buffer_puts(&text, cv_text_printable(arena, finding->path ?: "the build"));
	if (finding->target)
		cv_buffer_printf(&text, " on %s", cv_text_printable(arena, finding->target));
	cv_buffer_printf(&text, ": %s", cv_text_printable(arena, finding->message));
	cv_vec_each(detail, &finding->details)
		add_line(&text, arena, "", *detail);
	if (finding->file)
		add_line(&text, arena, "Package: ", cv_package_title(arena, cv_file_package(finding->file)));
	add_line(&text, arena, "Step: ", finding->step);
	add_line(&text, arena, "Run by: ", cv_strings_join(arena, &finding->scripts, " -> "));
	add_line(&text, arena, "Kernels: ", cv_text_list(arena, &finding->kernels, KERNELS_SHOWN));
	add_line(&text, arena, "Loaded by: ", cv_strings_join(arena, &finding->chain, " -> "));
	add_line(&text, arena, "Predicts: ", finding->predicts);
	add_line(&text, arena, "Fix: ", finding->fix);
	add_line(&text, arena, "Waived: ", finding->waived);
	return cv_buffer_finish(&text, arena);
}
