/* Sorting by the digits of keys, for lists so long that qsort() would mostly wait for what their items point to. */
#ifndef CV_BASE_SORT_H
#define CV_BASE_SORT_H

#include "formats/base/vec.h"

struct cv_keyed {
	uint64_t key;
	size_t index;
};

/** Sorts by key, in place. Not stable. */
void cv_sort_keyed(struct cv_keyed *items, size_t count);

/** Like cv_vec_sort, for items that start with a string, by whose strcmp() order @compare goes first. */
#define cv_vec_sort_by_text(vec, compare) cv_sort_by_text((vec)->items, (vec)->count, CV_VEC_ITEM_SIZE(vec), (compare))

void cv_sort_by_text(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

#endif
