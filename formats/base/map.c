#include "formats/base/map.h"

#include <string.h>
#include <xxhash.h>

struct cv_map_slot {
	const char *key;
	const void *value;
	size_t hash; /* spares a probe the visit to another key's bytes, and growing the hashing */
};

static size_t hash_of(const struct cv_map *map, const char *key)
{
	return (size_t)XXH64(key, strlen(key), map->seed);
}

static struct cv_map_slot *find_slot(const struct cv_map *map, const char *key, size_t hash)
{
	for (size_t index = hash;; index++) {
		struct cv_map_slot *slot = &map->slots[index & (map->capacity - 1)];

		if (!slot->key || (slot->hash == hash && strcmp(slot->key, key) == 0))
			return slot;
	}
}

void cv_map_reserve(struct cv_map *map, struct cv_arena *arena, size_t count)
{
	struct cv_map old = *map;

	while (4 * (map->count + count) > 3 * map->capacity)
		map->capacity = map->capacity ? 2 * map->capacity : 16;
	if (map->capacity == old.capacity)
		return;
	map->slots = cv_arena_alloc(arena, map->capacity, sizeof(*map->slots));
	/* Keys come from artifacts. A seed that varies with the address keeps them from being made to collide. */
	if (!old.capacity)
		map->seed = (uintptr_t)map->slots;
	for (size_t i = 0; i < old.capacity; i++) {
		if (old.slots[i].key)
			*find_slot(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
	}
}

void *cv_map_get(const struct cv_map *map, const char *key)
{
	return map->count ? (void *)find_slot(map, key, hash_of(map, key))->value : NULL;
}

const void **cv_map_place(struct cv_map *map, struct cv_arena *arena, const char *key)
{
	cv_map_reserve(map, arena, 1);

	size_t hash = hash_of(map, key);
	struct cv_map_slot *slot = find_slot(map, key, hash);

	map->count += !slot->key;
	slot->key = key;
	slot->hash = hash;
	return &slot->value;
}

void *cv_map_put(struct cv_map *map, struct cv_arena *arena, const char *key, const void *value)
{
	const void **place = cv_map_place(map, arena, key);
	const void *previous = *place;

	*place = value;
	return (void *)previous;
}
