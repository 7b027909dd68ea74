#include "rules/loader/loading.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

int cv_loading_build(struct cv_arena *arena, const struct cv_inventory *inventory, const struct cv_target *target,
		     const struct cv_load_settings *settings, const struct cv_loading **out, struct cv_error *err)
{
	return 0;
}

bool cv_loading_reaches(const struct cv_loading *loading, const struct cv_file *file)
{
	return 0;
}

cv_strings cv_loading_chain(const struct cv_loading *loading, struct cv_arena *arena, const struct cv_file *file)
{
	return (cv_strings){ 0 };
}

struct cv_version cv_loading_compat_level(const struct cv_loading *loading, const struct cv_file *file)
{
	return (struct cv_version){ 0 };
}

cv_strings cv_loading_assumptions(const struct cv_loading *loading, struct cv_arena *arena)
{
	return (cv_strings){ 0 };
}
