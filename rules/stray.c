#include "rules/stray.h"

#include "formats/base/text.h"

const bool *cv_strays_of(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	bool *strays = cv_arena_alloc(arena, inventory->files.count, sizeof(*strays));
	struct cv_map with_elf = { 0 };

	cv_vec_each(file, &inventory->files) {
		if (cv_text_equal((*file)->binary->format, "elf"))
			cv_map_put(&with_elf, arena, (*file)->volume->path, *file);
	}
	cv_vec_each(item, &inventory->files) {
		const struct cv_file *file = *item;

		if (!cv_text_equal(file->binary->format, "pe") || file->binary->units.count)
			continue;
		for (const struct cv_volume *volume = file->volume; volume; volume = volume->parent)
			strays[file->index] |= cv_map_get(&with_elf, volume->path) != NULL;
	}
	return strays;
}
