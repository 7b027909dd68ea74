#include "rules/gpu/kernel_name.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

const char *cv_kernel_name(struct cv_arena *arena, const char *mangled)
{
	return 0;
}

cv_strings cv_kernel_names(struct cv_arena *arena, const cv_strings *mangled)
{
	return (cv_strings){ 0 };
}
