#include "rules/checks/package_states.h"

const char *const cv_package_health_names[CV_PACKAGE_HEALTHS] = { "works", "doubtful", "fails" };

static const char *key_of(struct cv_arena *arena, const char *target, const char *path)
{
	return cv_arena_printf(arena, "%s\n%s", target ?: "", path);
}

void cv_package_states_add(struct cv_check_result *result, struct cv_arena *arena,
			   const struct cv_assessment *assessment)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const struct cv_environments *environments = &assessment->environments;
	const char *target = assessment->model.target->name;
	struct cv_map by_package = { 0 };

	for (size_t i = 0; environments->owners && i < assessment->model.inventory->files.count; i++) {
		const struct cv_record *record = &assessment->records[i];
		const struct cv_package *package = environments->owners[i] ? environments->owners[i]->package : NULL;

		if (!package || !package->installed || !cv_file_is_subject(record->file) ||
		    (!record->is_loaded && !record->judgement))
			continue;

		struct cv_package_state *state = cv_map_get(&by_package, package->path);

		if (!state) {
			state = cv_arena_new(arena, struct cv_package_state);
			*state = (struct cv_package_state){ .package = package, .target = target };
			cv_map_put(&by_package, &scratch, package->path, state);
			cv_vec_push(arena, &result->packages, state);
		}
		cv_vec_push(arena, &state->paths, record->file->path);
	}
	cv_vec_each(binding, &environments->bindings) {
		struct cv_package_state *user = cv_map_get(&by_package, binding->user->package->path);
		struct cv_package_state *provider = cv_map_get(&by_package, binding->provider->package->path);

		if (user && provider)
			cv_vec_push(arena, &provider->users, user);
	}
}

static void blame(struct cv_package_state *state, const struct cv_finding *finding)
{
	enum cv_package_health health = cv_finding_fails(finding, false) ? CV_PACKAGE_FAILS : CV_PACKAGE_DOUBTFUL;

	if (state && health > state->health) {
		state->health = health;
		state->rule = finding->rule;
	}
}

/* A package cannot do without one that its binaries bind to. */
static void spread_failures(const struct cv_check_result *result, struct cv_arena *scratch)
{
	CV_VEC(struct cv_package_state *) failing = { 0 };

	cv_vec_each(state, &result->packages) {
		if ((*state)->health == CV_PACKAGE_FAILS)
			cv_vec_push(scratch, &failing, *state);
	}
	for (size_t i = 0; i < failing.count; i++) {
		const struct cv_package_state *provider = failing.items[i];

		cv_vec_each(each, &provider->users) {
			struct cv_package_state *user = *each;

			if (user->health == CV_PACKAGE_FAILS)
				continue;
			user->health = CV_PACKAGE_FAILS;
			user->rule = provider->rule;
			user->through = provider->through ?: provider->package;
			cv_vec_push(scratch, &failing, user);
		}
	}
}

void cv_package_states_conclude(struct cv_check_result *result)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_map by_file = { 0 };

	cv_vec_each(state, &result->packages) {
		cv_vec_each(path, &(*state)->paths)
			cv_map_put(&by_file, &scratch, key_of(&scratch, (*state)->target, *path), *state);
	}
	cv_vec_each(finding, &result->findings) {
		if (!by_file.count || finding->waived || finding->severity == CV_NOTE || !finding->path)
			continue;
		blame(cv_map_get(&by_file, key_of(&scratch, finding->target, finding->path)), finding);
	}
	spread_failures(result, &scratch);
	/* A module fails with a library that it loads, also where that is no package's. */
	cv_vec_each(finding, &result->findings) {
		if (by_file.count && !finding->waived && finding->chain.count && finding->severity == CV_ERROR)
			blame(cv_map_get(&by_file, key_of(&scratch, finding->target, finding->chain.items[0])),
			      finding);
	}
	spread_failures(result, &scratch);
}
