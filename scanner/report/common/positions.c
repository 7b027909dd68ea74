#include "scanner/report/common/positions.h"

#include <stdlib.h>

static int compare_positions(const void *left, const void *right)
{
	const struct cv_position *a = left;
	const struct cv_position *b = right;

	return CV_COMPARE(a->address, b->address);
}

cv_positions cv_positions_of(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	cv_positions positions = { 0 };

	for (size_t i = 0; i < inventory->inputs.count; i++)
		*cv_vec_add(arena, &positions) = (struct cv_position){ (uintptr_t)inventory->inputs.items[i], i };
	for (size_t i = 0; i < inventory->volumes.count; i++)
		*cv_vec_add(arena, &positions) = (struct cv_position){ (uintptr_t)inventory->volumes.items[i], i };
	for (size_t i = 0; i < inventory->packages.count; i++)
		*cv_vec_add(arena, &positions) = (struct cv_position){ (uintptr_t)inventory->packages.items[i], i };
	cv_vec_sort(&positions, compare_positions);
	return positions;
}

size_t cv_positions_find(const cv_positions *positions, const void *record)
{
	struct cv_position wanted = { .address = (uintptr_t)record };

	if (!positions->count)
		return SIZE_MAX;

	const struct cv_position *found =
		bsearch(&wanted, positions->items, positions->count, sizeof(wanted), compare_positions);

	return found ? found->index : SIZE_MAX;
}
