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
	uintptr_t seed;
};

/** Makes room for @count more keys at once, which leaves no outgrown tables in @arena. */
void cv_map_reserve(struct cv_map *map, struct cv_arena *arena, size_t count);

/** The value of @key, or NULL. */
void *cv_map_get(const struct cv_map *map, const char *key);

/** Where the value of @key is kept, until the map next changes. A new key is added, with NULL. */
const void **cv_map_place(struct cv_map *map, struct cv_arena *arena, const char *key) CV_NEVER_NULL;

/** Sets the value of @key, and returns the one it had, or NULL. A NULL @value reads as absent. */
void *cv_map_put(struct cv_map *map, struct cv_arena *arena, const char *key, const void *value);

#endif
