#include "rules/loader/loading.h"

#include <string.h>

#include "formats/base/path.h"
#include "rules/loader/roots.h"

#pragma GCC diagnostic ignored "-Wunused-parameter" /* the search is not built yet: needs are matched by name */

struct cv_loading {
	enum cv_root_kind *kinds;
	const struct cv_file **loaded_by;
};

int cv_loading_build(struct cv_arena *arena, const struct cv_inventory *inventory, const struct cv_target *target,
		     const struct cv_load_settings *settings, const struct cv_loading **out, struct cv_error *err)
{
	struct cv_loading *loading = cv_arena_new(arena, struct cv_loading);
	CV_VEC(const struct cv_file *) queue = { 0 };
	struct cv_map by_name = { 0 };

	CV_TRY(cv_roots_find(arena, inventory, target, settings, &loading->kinds, err));
	loading->loaded_by = cv_arena_alloc(arena, inventory->files.count, sizeof(void *));
	cv_vec_each(file, &inventory->files) {
		if (!(*file)->volume->parent)
			cv_map_put(&by_name, arena, (*file)->binary->host.soname ?: cv_path_base((*file)->name), *file);
		if (loading->kinds[(*file)->index])
			cv_vec_push(arena, &queue, *file);
	}
	for (size_t i = 0; i < queue.count; i++) {
		cv_vec_each(need, &queue.items[i]->binary->host.needs) {
			const struct cv_file *found = cv_map_get(&by_name, need->soname);

			if (found && !cv_loading_reaches(loading, found)) {
				loading->loaded_by[found->index] = queue.items[i];
				cv_vec_push(arena, &queue, found);
			}
		}
	}
	*out = loading;
	return 0;
}

bool cv_loading_reaches(const struct cv_loading *loading, const struct cv_file *file)
{
	return loading->kinds[file->index] || loading->loaded_by[file->index];
}

cv_strings cv_loading_chain(const struct cv_loading *loading, struct cv_arena *arena, const struct cv_file *file)
{
	const struct cv_file *parent = loading->loaded_by[file->index];
	cv_strings chain = parent ? cv_loading_chain(loading, arena, parent) : (cv_strings){ 0 };

	if (parent)
		cv_vec_push(arena, &chain, parent->path);
	return chain;
}

struct cv_version cv_loading_compat_level(const struct cv_loading *loading, const struct cv_file *file)
{
	return (struct cv_version){ 0 };
}

cv_strings cv_loading_assumptions(const struct cv_loading *loading, struct cv_arena *arena)
{
	return (cv_strings){ 0 };
}
