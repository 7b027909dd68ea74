#include "rules/target/target.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

int cv_targets_add_named(cv_targets *targets, struct cv_arena *arena, const char *text, struct cv_error *err)
{
	return 0;
}

int cv_targets_add_parts(cv_targets *targets, struct cv_arena *arena, const struct cv_target_parts *parts,
			 struct cv_error *err)
{
	return 0;
}
