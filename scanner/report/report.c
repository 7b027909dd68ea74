#include "scanner/report/report.h"

#include "formats/base/text.h"

const char *cv_report_short_path(const struct cv_report *report, const char *path)
{
	const char *only = NULL;

	cv_vec_each(input, &report->inventory->inputs) {
		if ((*input)->role != CV_ROLE_SUBJECT)
			continue;
		if (only)
			return path;
		only = (*input)->path;
	}

	const char *rest = only ? cv_text_after(path, only) : NULL;

	if (rest && *rest && cv_text_ends(only, "/"))
		return rest;
	return cv_text_after(rest, "!/") ?: cv_text_after(rest, "/") ?: path;
}
