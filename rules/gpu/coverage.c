#include "rules/gpu/coverage.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */
const char *const cv_cover_names[CV_COVERS] = { "-", "unknown", "none", "partial", "jit", "native" };

cv_units cv_coverage_units(struct cv_arena *arena, const struct cv_binary *binary)
{
	return (cv_units){ 0 };
}

enum cv_cover cv_coverage_of_unit(const struct cv_binary *binary, const struct cv_unit *unit, struct cv_gpu gpu)
{
	return 0;
}

enum cv_cover cv_coverage_of_file(const struct cv_file *file, struct cv_gpu gpu)
{
	return 0;
}

enum cv_cover cv_coverage_of_inventory(const struct cv_inventory *inventory, struct cv_gpu gpu)
{
	return 0;
}

cv_generations cv_coverage_generations(struct cv_arena *arena)
{
	return (cv_generations){ 0 };
}

struct cv_driver_floor cv_coverage_driver_floor(struct cv_arena *arena, const struct cv_inventory *inventory,
						const struct cv_file *file, uint16_t sm)
{
	return (struct cv_driver_floor){ 0 };
}

const char *cv_coverage_runtime_compiler(const struct cv_file *file)
{
	return 0;
}
