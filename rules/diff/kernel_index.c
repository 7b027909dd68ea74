#include "rules/diff/kernel_index.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "formats/base/demangle.h"
#include "formats/base/pattern.h"

/*
 * In _ZN2at54_GLOBAL__N__d8ceb000_7_sort_cu_0c5b6e85_123454sortEv, all but the source file's name is left out, with
 * the lengths on either side, which depend on it. Before CUDA 11.2 the name of a temporary file stood for the hash.
 */
CV_PATTERN(build_pattern, "(?<!\\d)\\d++_(?:GLOBAL__N|INTERNAL)_++(?:\\d++_tmpxft_[0-9a-f]{8}_)?[0-9a-f]{8}_\\d++|"
			  "__nv_static_\\d++_++[0-9a-f]{8}|(?<=_cu|_ii|_cc|_cpp)_[0-9a-f]{8}_?\\d*+");

const char *cv_kernel_key(struct cv_arena *arena, const char *mangled)
{
	if (!strstr(mangled, "_GLOBAL__N_") && !strstr(mangled, "_INTERNAL_") && !strstr(mangled, "__nv_static_"))
		return mangled;
	return cv_pattern_replace(&build_pattern, arena, mangled, "#");
}

static void widen(struct cv_reach *reach, struct cv_reach by)
{
	reach->runs |= by.runs;
	reach->native |= by.native;
	reach->unknown = (reach->unknown | by.unknown) & ~reach->runs;
}

static void widen_entry(struct cv_map *map, struct cv_arena *arena, const char *key, struct cv_reach by)
{
	struct cv_reach *reach = cv_map_get(map, key);

	if (!reach) {
		reach = cv_arena_new(arena, struct cv_reach);
		cv_map_put(map, arena, key, reach);
	}
	widen(reach, by);
}

static void add_twin(struct cv_kernel_index *index, struct cv_indexed_unit *unit)
{
	struct cv_reach reach = unit->reach;
	uint64_t sum = 0;

	/* A sum, because keys need not sort as the names do. */
	cv_vec_each(key, &unit->keys)
		sum += XXH64(*key, strlen(*key), 0);
	unit->set_key = cv_arena_printf(index->arena, "%" PRIx64, sum);

	struct cv_twins *twins = cv_map_get(&index->by_set, unit->set_key);

	if (!twins) {
		twins = cv_arena_new(index->arena, struct cv_twins);
		twins->all = (struct cv_reach){ UINT64_MAX, UINT64_MAX, UINT64_MAX };
		cv_map_put(&index->by_set, index->arena, unit->set_key, twins);
	}
	twins->count++;
	twins->all.runs &= reach.runs;
	twins->all.native &= reach.native;
	twins->all.unknown &= reach.runs | reach.unknown;
}

void cv_kernel_index_add(struct cv_kernel_index *index, const struct cv_file_reach *file)
{
	cv_vec_each(judged, &file->units) {
		struct cv_indexed_unit *added = cv_vec_add(index->arena, &index->units);

		*added = (struct cv_indexed_unit){ .unit = judged->unit,
						   .reach = judged->reach,
						   .faults = judged->faults };
		widen(&index->any, added->reach);
		cv_vec_each(kernel, &added->unit->kernels) {
			const char *key = cv_kernel_key(index->arena, *kernel);

			cv_vec_push(index->arena, &added->keys, key);
			widen_entry(&index->by_key, index->arena, key, added->reach);
		}
		if (added->unit->form == CV_FORM_FATBIN && added->keys.count)
			add_twin(index, added);
	}
}

const struct cv_reach *cv_kernel_index_find(const struct cv_kernel_index *index, const char *key)
{
	return cv_map_get(&index->by_key, key);
}

const struct cv_reach *cv_kernel_index_find_namesakes(struct cv_kernel_index *index, const char *mangled)
{
	if (!index->by_key.count)
		return NULL;
	if (!index->by_name.count) {
		cv_vec_each(unit, &index->units) {
			cv_vec_each(kernel, &unit->unit->kernels)
				widen_entry(&index->by_name, index->arena, cv_demangle_kernel(index->arena, *kernel),
					    unit->reach);
		}
	}
	return cv_map_get(&index->by_name, cv_demangle_kernel(index->arena, mangled));
}

const struct cv_twins *cv_kernel_index_twins(const struct cv_kernel_index *index, const struct cv_indexed_unit *unit)
{
	return unit->set_key ? cv_map_get(&index->by_set, unit->set_key) : NULL;
}
