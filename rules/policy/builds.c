#include "rules/policy/builds.h"

#include "formats/base/text.h"

static const struct cv_volume *outermost(const struct cv_volume *volume)
{
	while (volume->parent)
		volume = volume->parent;
	return volume;
}

/** The volume of @input itself, whose path sorts before those of the volumes in it; or NULL. */
static const struct cv_volume *top_of(const struct cv_inventory *inventory, const struct cv_input *input)
{
	cv_vec_each(volume, &inventory->volumes) {
		if ((*volume)->input == input && !(*volume)->parent)
			return *volume;
	}
	return NULL;
}

/** A directory has no size of its own, and counts as the files in it. */
static struct cv_build *whole_input(struct cv_arena *arena, const struct cv_inventory *inventory,
				    const struct cv_input *input, const struct cv_volume *top)
{
	struct cv_build *build = cv_arena_new(arena, struct cv_build);

	*build = (struct cv_build){ .path = input->path, .size = input->size };
	cv_vec_each(file, &inventory->files) {
		if ((*file)->volume->input == input)
			cv_vec_push(arena, &build->files, *file);
	}
	if (top && !input->size) {
		build->size_is_partial = !input->disk_path;
		cv_vec_each(node, &top->nodes)
			build->size += (*node)->size;
	}
	return build;
}

/** The packages that lie in @top; none if any binary of @whole lies outside them. */
static cv_builds packages_in(struct cv_arena *arena, const struct cv_inventory *inventory, const struct cv_volume *top,
			     const struct cv_build *whole)
{
	struct cv_map by_path = { 0 };
	cv_builds packages = { 0 };

	cv_vec_each(item, &inventory->volumes) {
		const struct cv_volume *volume = *item;

		if (volume == top || volume->input != top->input || volume->parent || !volume->package)
			continue;

		const struct cv_node *node = cv_map_get(&top->by_name, cv_text_after(volume->path, top->prefix) ?: "");
		struct cv_build *build = cv_arena_new(arena, struct cv_build);

		build->path = volume->path;
		build->size = node ? node->size : 0;
		build->size_is_partial = !build->size;
		cv_map_put(&by_path, arena, volume->path, build);
		cv_vec_push(arena, &packages, build);
	}
	cv_vec_each(file, &whole->files) {
		struct cv_build *build = cv_map_get(&by_path, outermost((*file)->volume)->path);

		if (!build)
			return (cv_builds){ 0 };
		cv_vec_push(arena, &build->files, *file);
	}
	return packages;
}

cv_builds cv_builds_of(struct cv_arena *arena, const struct cv_inventory *inventory)
{
	cv_builds builds = { 0 };

	cv_vec_each(input, &inventory->inputs) {
		if ((*input)->role != CV_ROLE_SUBJECT)
			continue;

		const struct cv_volume *top = top_of(inventory, *input);
		struct cv_build *whole = whole_input(arena, inventory, *input, top);
		cv_builds packages =
			top && !top->package ? packages_in(arena, inventory, top, whole) : (cv_builds){ 0 };

		if (!packages.count)
			cv_vec_push(arena, &builds, whole);
		cv_vec_each(package, &packages)
			cv_vec_push(arena, &builds, *package);
	}
	return builds;
}
