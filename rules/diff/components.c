/* The versions of NVIDIA's software that each build holds. */
#include <string.h>

#include "formats/base/text.h"
#include "rules/component/component.h"
#include "rules/diff/comparison.h"

/** The versions of the copies of @name that are @inside other files, or of the others: "12.4, 12.8". NULL for none. */
static const char *versions_of(struct cv_arena *arena, const struct cv_inventory *inventory, const char *name,
			       bool inside)
{
	cv_strings versions = { 0 };
	bool present = false;

	cv_vec_each(component, &inventory->components) {
		if (strcmp(component->name, name) != 0 || component->linked_statically != inside)
			continue;
		present = true;
		if (cv_version_known(component->version))
			cv_vec_push(arena, &versions, cv_version_text(arena, component->version));
	}
	cv_strings_sort_unique(&versions);
	if (!versions.count)
		return present ? "unknown" : NULL;
	return cv_strings_join(arena, &versions, ", ");
}

static const char *sentence(struct cv_arena *arena, const char *title, const char *before, const char *after)
{
	const char *only = before ?: after;

	if (before && after)
		return cv_arena_printf(arena, "%s went from %s to %s", title, before, after);
	if (!cv_text_equal(only, "unknown"))
		title = cv_arena_printf(arena, "%s %s", title, only);
	return cv_arena_printf(arena, "%s was %s", title, before ? "removed" : "added");
}

static void compare_component(struct cv_comparison *comparison, const char *name, bool inside)
{
	struct cv_arena *arena = comparison->arena;
	const struct cv_component_info *info = cv_component_info(name);
	const char *title =
		cv_arena_printf(arena, "%s%s", inside ? "the statically linked " : "", info ? info->title : name);
	const char *before = versions_of(arena, comparison->result->before, name, inside);
	const char *after = versions_of(arena, comparison->result->after, name, inside);

	if (cv_text_equal(before, after) || (!before && !comparison->before_complete) ||
	    (!after && !comparison->after_complete))
		return;

	struct cv_change *change =
		cv_comparison_add(comparison, CV_CHANGE_COMPONENT, NULL, "%s", sentence(arena, title, before, after));

	change->subject = name;
	change->before = before;
	change->after = after;
}

void cv_compare_components(struct cv_comparison *comparison)
{
	const struct cv_diff_result *result = comparison->result;
	struct cv_arena *arena = comparison->arena;
	cv_strings names = { 0 };

	cv_vec_each(component, &result->before->components)
		cv_vec_push(arena, &names, component->name);
	cv_vec_each(component, &result->after->components)
		cv_vec_push(arena, &names, component->name);
	cv_strings_sort_unique(&names);
	cv_vec_each(name, &names) {
		compare_component(comparison, *name, false);
		compare_component(comparison, *name, true);
	}
}
