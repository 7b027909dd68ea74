#include "scanner/walk/walk.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

int cv_walk(struct cv_arena *arena, struct cv_walk_input *inputs, size_t count, const struct cv_walk_options *options,
	    struct cv_error *err)
{
	return 0;
}
