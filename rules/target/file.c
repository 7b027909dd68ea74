#include "rules/target/file.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

int cv_target_file_read(cv_targets *targets, struct cv_arena *arena, const char *path, struct cv_slice text,
			struct cv_error *err)
{
	return 0;
}

void cv_target_file_write(const struct cv_target *target, struct cv_buffer *out)
{
}
