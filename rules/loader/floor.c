#include "rules/loader/floor.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* not built yet */

cv_floors cv_floors_of_file(struct cv_arena *arena, const struct cv_file *file)
{
	return (cv_floors){ 0 };
}

cv_floors cv_floors_of_inventory(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	return (cv_floors){ 0 };
}
