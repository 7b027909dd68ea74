#include "rules/check.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

struct cv_finding *cv_check_report(struct cv_check *check, enum cv_severity severity, const struct cv_file *file,
				   const char *format, ...)
{
	return 0;
}

int cv_check_run(struct cv_check_result *result, struct cv_arena *arena, const struct cv_inventory *inventory,
		 const struct cv_check_settings *settings, struct cv_error *err)
{
	return 0;
}
