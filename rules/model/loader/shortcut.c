#include "rules/model/loader/shortcut.h"

#include <string.h>

/* Each pass proves at least the next level of the graph. What is left waits for a later process. */
#define MOST_PASSES 16

static bool is_proven(const struct cv_opening *opening)
{
	const struct cv_opening *proven = opening->library->proven;

	/* Opened through another directory, a library has another $ORIGIN. */
	return proven &&
	       (proven == opening || (proven->origin.volume == opening->origin.volume && opening->origin.volume &&
				      strcmp(proven->origin.path, opening->origin.path) == 0));
}

bool cv_shortcut_fails(struct cv_process *process)
{
	process->has_given_up |= process->has_skipped;
	return process->has_given_up;
}

bool cv_shortcut_skips(struct cv_process *process, const struct cv_opening *opening)
{
	if (!process->is_hasty || !opening->library->proven)
		return false;
	if (!is_proven(opening)) {
		cv_shortcut_fails(process);
		return false;
	}
	process->has_skipped = true;
	return true;
}

/* Whether no search path, and no order of loading, could lead @name to anything but @library. */
static bool is_unique(struct cv_world *world, const struct cv_name *name, const struct cv_library *library)
{
	const cv_copies *copies = cv_layout_copies(world->layout, name->text);
	size_t named = 0;

	if (strchr(name->text, '/') || !name->text[cv_soname_stem(name->text)])
		return false;
	cv_vec_each(copy, copies) {
		named += !(*copy)->by_soname;
		if (named > 1 || !library->file || !(*copy)->target || (*copy)->target->file != library->file)
			return false;
	}
	return true;
}

/* What can be told of a library without waiting for others to be proven. Those for GPUs have further checks to pass. */
static bool may_be_proven(struct cv_world *world, const struct cv_library *library)
{
	if (cv_library_is_for_gpu(library) || (library->soname && !is_unique(world, library->soname, library)))
		return false;
	return !library->file || (library->is_bound && !library->host->may_load.count);
}

static bool needs_are_proven(struct cv_process *process, const struct cv_library *library)
{
	size_t serial = ++process->outcome->serial;

	for (size_t i = 0; library->host && i < library->host->needs.count; i++) {
		const struct cv_mapping *provider = cv_process_find(process, library->needs[i].name);

		if (!provider || !is_proven(provider->pick.opening))
			return false;
		provider->library->listed_for = serial;
	}
	cv_vec_each(definer, &library->uses) {
		if ((*definer)->listed_for != serial)
			return false;
	}
	return true;
}

static bool finds_its_needs(struct cv_process *process, struct cv_opening *opening)
{
	const struct cv_library *library = opening->library;

	for (size_t i = 0; library->host && i < library->host->needs.count; i++) {
		struct cv_name *name = library->needs[i].name;
		const struct cv_library *provider = cv_process_find(process, name)->library;
		struct cv_pick pick = cv_search(process->world, &(struct cv_request){ name, opening, NULL, NULL });

		if (!cv_pick_loads(&pick) || pick.opening->library != provider || !is_proven(pick.opening) ||
		    !is_unique(process->world, name, provider))
			return false;
	}
	return true;
}

void cv_shortcut_learn(struct cv_process *process)
{
	bool has_progress = true;

	for (int pass = 0; pass < MOST_PASSES && has_progress; pass++) {
		has_progress = false;
		for (size_t i = process->members.count; i-- > 0;) {
			struct cv_opening *opening = process->members.items[i].pick.opening;
			struct cv_library *library = opening->library;

			if (library->proven || library->is_unprovable || !needs_are_proven(process, library))
				continue;
			library->is_unprovable =
				!may_be_proven(process->world, library) || !finds_its_needs(process, opening);
			library->proven = library->is_unprovable ? NULL : opening;
			has_progress |= !library->is_unprovable;
		}
	}
}
