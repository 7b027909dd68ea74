/*
 * A hash table from strings to pointers, in an arena. A zeroed struct is empty. Keys are borrowed and must
 * outlive the map. It has no order and so no iteration: keep an array beside it where order matters.
 */
#ifndef CV_BASE_MAP_H
#define CV_BASE_MAP_H

#include "formats/base/arena.h"

struct cv_map {
	struct cv_map_slot *slots;
	size_t count;
	size_t capacity;
};

/** The value of @key, or NULL. */
void *cv_map_get(const struct cv_map *map, const char *key);

/** Sets the value of @key, and returns the one it had, or NULL. A NULL @value reads as absent. */
void *cv_map_put(struct cv_map *map, struct cv_arena *arena, const char *key, const void *value);

#endif
