#include "scanner/report/report.h"

#include "formats/base/text.h"
#include "rules/diff/pairing.h"

/** The path of the input that is being asked about; NULL when there are several. */
static const char *only_input(const struct cv_inventory *inventory)
{
	const char *only = NULL;

	cv_vec_each(input, &inventory->inputs) {
		if ((*input)->role != CV_ROLE_SUBJECT)
			continue;
		if (only)
			return NULL;
		only = (*input)->path;
	}
	return only;
}

const char *cv_report_short_path(const struct cv_report *report, const char *path)
{
	const char *sides[] = { only_input(report->inventory),
				only_input(report->diff ? report->diff->before : report->inventory) };

	if (!sides[0] || !sides[1])
		return path;

	const char *inner = cv_pairing_inner_path(&(cv_strings){ sides, CV_COUNT(sides), 0 }, path);

	return *inner ? inner : path;
}

static bool may_be_for_jetson(const struct cv_inventory *inventory)
{
	bool other_machine = false;

	cv_vec_each(file, &inventory->files) {
		CV_AUTO(arena) struct cv_arena scratch = { 0 };
		const struct cv_binary *binary = (*file)->binary;

		if (!cv_file_is_subject(*file) || !cv_coverage_units(&scratch, binary).count)
			continue;
		if (cv_text_equal(binary->host.machine, "aarch64"))
			return true;
		other_machine |= binary->host.machine != NULL;
	}
	return !other_machine;
}

cv_generations cv_report_generations(const struct cv_report *report, struct cv_arena *arena)
{
	cv_generations all = cv_coverage_generations(arena), shown = { 0 };
	bool with_jetsons = may_be_for_jetson(report->inventory);

	cv_vec_each(generation, &all) {
		if (with_jetsons || !generation->tegra)
			cv_vec_push(arena, &shown, *generation);
	}
	return shown;
}
