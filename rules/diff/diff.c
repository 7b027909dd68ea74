#include "rules/diff/diff.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

void cv_diff_run(struct cv_diff_result *result, struct cv_arena *arena)
{
}
