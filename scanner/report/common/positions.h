/* The position of each record of an inventory in its list, for reports in which records refer to each other. */
#ifndef CV_REPORT_POSITIONS_H
#define CV_REPORT_POSITIONS_H

#include "formats/model/inventory.h"

struct cv_position {
	uintptr_t address;
	size_t index;
};

typedef CV_VEC(struct cv_position) cv_positions;

cv_positions cv_positions_of(struct cv_arena *arena, const struct cv_inventory *inventory);

/** The position of an input, volume or package; SIZE_MAX for NULL. A file knows its own. */
size_t cv_positions_find(const cv_positions *positions, const void *record);

#endif
