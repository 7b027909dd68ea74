#include "formats/base/map.h"

#include <string.h>
#include <xxhash.h>

struct cv_map_slot {
	const char *key;
	const void *value;
};

static struct cv_map_slot *find_slot(const struct cv_map *map, const char *key)
{
	/* Keys come from artifacts. A seed that varies with the address keeps them from being made to collide. */
	size_t index = (size_t)XXH64(key, strlen(key), (uintptr_t)map->slots);

	for (;; index++) {
		struct cv_map_slot *slot = &map->slots[index & (map->capacity - 1)];

		if (!slot->key || strcmp(slot->key, key) == 0)
			return slot;
	}
}

static void grow(struct cv_map *map, struct cv_arena *arena)
{
	struct cv_map old = *map;

	map->capacity = old.capacity ? 2 * old.capacity : 16;
	map->slots = cv_arena_alloc(arena, map->capacity, sizeof(*map->slots));
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].key)
			*find_slot(map, old.slots[i].key) = old.slots[i];
	}
}

void *cv_map_get(const struct cv_map *map, const char *key)
{
	return map->count ? (void *)find_slot(map, key)->value : NULL;
}

void *cv_map_put(struct cv_map *map, struct cv_arena *arena, const char *key, const void *value)
{
	if (4 * map->count >= 3 * map->capacity)
		grow(map, arena);

	struct cv_map_slot *slot = find_slot(map, key);
	const void *previous = slot->value;

	map->count += !slot->key;
	*slot = (struct cv_map_slot){ key, value };
	return (void *)previous;
}
