#include "scanner/report/sbom/providers.h"

#include "formats/base/limits.h"
#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/component/stub.h"

/* Stands in the map for a name that several files go by. */
static const struct cv_file several;

/* The library that @name leads to. Stubs are only for linking against. */
static const struct cv_file *library_at(const struct cv_volume *volume, const char *name)
{
	const struct cv_node *node = cv_volume_resolve(volume, name, cv_limit_rows[CV_LIMIT_LINK_HOPS].initial);
	const struct cv_file *file = node ? node->file : NULL;

	if (!file || file->binary->host.type != CV_HOST_LIBRARY || !cv_file_is_subject(file))
		return NULL;
	return cv_file_is_stub(file) ? NULL : file;
}

static const char *key_of(struct cv_arena *arena, const struct cv_file *file, const char *name)
{
	return cv_arena_printf(arena, "%s/%s", file->binary->host.machine ?: "", name);
}

struct cv_providers cv_providers_of(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	struct cv_providers providers = { 0 };

	cv_vec_each(volume, &inventory->volumes) {
		cv_vec_each(node, &(*volume)->nodes) {
			bool may_be_one = (*node)->file || (*node)->type == CV_NODE_SYMLINK;
			const struct cv_file *file = may_be_one ? library_at(*volume, (*node)->name) : NULL;

			if (!file)
				continue;

			const char *key = key_of(arena, file, cv_path_base((*node)->name));
			const struct cv_file *known = cv_map_get(&providers.by_name, key);

			cv_map_put(&providers.by_name, arena, key, known && known != file ? &several : file);
		}
	}
	return providers;
}

const struct cv_file *cv_providers_find(const struct cv_providers *providers, const struct cv_file *user,
					const char *soname)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const struct cv_file *file = cv_map_get(&providers->by_name, key_of(&scratch, user, soname));

	if (file != &several)
		return file;
	return library_at(user->volume, cv_path_join(&scratch, cv_path_directory(&scratch, user->name), soname));
}
