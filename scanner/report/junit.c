#include "scanner/report/report.h"

int cv_junit_write(struct cv_output *out, const struct cv_report *report, struct cv_error *err)
{
	(void)out;
	(void)report;
	return cv_error_set(err, CV_EUNSUPPORTED, "not built yet");
}
