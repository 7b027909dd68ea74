#include "rules/model/loader/loading.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/component/libcuda.h"
#include "rules/model/loader/doubts.h"
#include "rules/model/loader/jetson.h"
#include "rules/model/loader/launches.h"
#include "rules/model/loader/operators.h"

struct cv_loading {
	const struct cv_target *target;
	const struct cv_settings *settings;
	enum cv_root_kind *kinds;
	struct cv_layout layout;
	struct cv_totals totals;
	cv_worlds worlds;
	cv_worlds side_worlds;	    /* for the launches with a search path of their own */
	struct cv_world **world_of; /* by file index; NULL for a file that is never loaded on its own */
	struct cv_map needed;	    /* the names that any file asks for */
};

static void place_files(struct cv_loading *loading)
{
	struct cv_arena *arena = loading->layout.arena;
	struct cv_world *shared = cv_world_create(&loading->layout, NULL, loading->target, loading->settings);

	loading->world_of = cv_arena_alloc(arena, loading->layout.inventory->files.count, sizeof(void *));
	cv_vec_each(volume, &loading->layout.inventory->volumes) {
		struct cv_world *world = shared;

		if (!(*volume)->parent && cv_volume_is_container(*volume)) {
			world = cv_world_create(&loading->layout, *volume, loading->target, loading->settings);
			cv_launches_prepare(world, loading->totals.model);
			cv_vec_push(arena, &loading->worlds, world);
		}
		cv_vec_each(node, &(*volume)->nodes) {
			const struct cv_file *file = (*node)->file;

			if (file && (cv_file_is_installed_subject(file) || loading->kinds[file->index]))
				loading->world_of[file->index] = world;
		}
	}
	cv_vec_push(arena, &loading->worlds, shared);
	cv_vec_each(file, &loading->layout.inventory->files) {
		cv_vec_each(need, &(*file)->binary->host.needs)
			cv_map_put(&loading->needed, arena, need->soname, need);
	}
}

static bool is_loadable(const struct cv_file *file)
{
	enum cv_host_type type = file->binary->host.type;

	return (type == CV_HOST_LIBRARY || type == CV_HOST_PROGRAM) && cv_text_equal(file->binary->format, "elf");
}

static bool is_needed(const struct cv_loading *loading, const struct cv_file *file)
{
	return cv_map_get(&loading->needed, cv_soname_of(file)) != NULL;
}

/* Python code loads an operator library as it does an extension, and may do without one as well. */
static void mark_operator_libraries(struct cv_loading *loading)
{
	cv_vec_each(each, &loading->layout.inventory->files) {
		const struct cv_file *file = *each;

		if (!loading->kinds[file->index] && cv_file_is_installed_subject(file) && is_loadable(file) &&
		    !is_needed(loading, file) && cv_file_is_operator_library(&loading->layout, file))
			loading->kinds[file->index] = CV_ROOT_MODULE;
	}
}

/*
 * Runs the roots of one @kind. A library can load inside its application and fail alone, so one that an earlier
 * process has loaded is not tried alone, and those that others need go last.
 */
static void run_roots(struct cv_loading *loading, enum cv_root_kind kind)
{
	cv_vec_each(world, &loading->worlds) {
		if (kind == CV_ROOT_NAMED || kind == CV_ROOT_NONE)
			cv_launches_run(&loading->totals, *world, &loading->side_worlds, kind == CV_ROOT_NAMED);
	}
	for (int needed = 0; needed <= 1; needed++) {
		cv_vec_each(each, &loading->layout.inventory->files) {
			const struct cv_file *file = *each;
			struct cv_world *world = loading->world_of[file->index];
			const struct cv_file_state *state = &loading->totals.files[file->index];

			if (!world || loading->kinds[file->index] != kind || !is_loadable(file) ||
			    is_needed(loading, file) != needed || state->launch)
				continue;
			if (state->is_visited && (kind < CV_ROOT_MODULE || needed) && !file->binary->host.python_module)
				continue;
			if (!cv_world_is_exhausted(world) && (kind || !cv_file_is_stub(file)))
				cv_process_run(&loading->totals, world, file, kind);
		}
	}
}

static struct cv_load_fault *add_fault(struct cv_loading *loading, struct cv_world *world, enum cv_fault_kind kind,
				       const struct cv_file *file)
{
	struct cv_load_fault *fault = cv_model_fault(loading->totals.model, struct cv_load_fault, kind, file);

	fault->world = world;
	return fault;
}

/* The runtime opens the driver by name, so a compat library that is first on the path serves all that runs. */
static void find_default_driver(struct cv_loading *loading, struct cv_world *world)
{
	struct cv_name *name = cv_world_name(world, CV_DRIVER_SONAME);

	cv_vec_each(copy, cv_layout_copies(&loading->layout, CV_DRIVER_SONAME)) {
		const struct cv_file *like = (*copy)->target ? (*copy)->target->file : NULL;

		if (!like || (world->machine && !cv_text_equal(world->machine, like->binary->host.machine)))
			continue;

		struct cv_pick pick =
			cv_search(world, &(struct cv_request){ name, cv_world_bare(world, like), NULL, NULL });

		if (!cv_pick_loads(&pick) || !pick.opening->library->file)
			return;

		world->driver = pick.opening->library;
		if (cv_process_driver_fault(world, pick.opening->library) != CV_FAULT_COMPAT_DRIVER)
			return;

		struct cv_load_fault *fault = add_fault(loading, world, CV_FAULT_COMPAT_DRIVER, world->driver->file);

		fault->name = name;
		fault->pick = pick;
		return;
	}
}

int cv_loading_run(struct cv_model *model, const struct cv_loading **out, struct cv_error *err)
{
	static const enum cv_root_kind order[] = { CV_ROOT_NAMED, CV_ROOT_MODULE, CV_ROOT_KERNELS, CV_ROOT_PLAIN,
						   CV_ROOT_NONE };
	struct cv_arena *arena = model->arena;
	struct cv_loading *loading = cv_arena_new(arena, struct cv_loading);
	size_t count = model->inventory->files.count;

	*loading = (struct cv_loading){ .target = model->target, .settings = model->settings, .totals.model = model };
	*out = loading;
	CV_TRY(cv_roots_find(model, &loading->kinds, err));
	loading->totals.files = cv_arena_alloc(arena, count, sizeof(*loading->totals.files));
	cv_layout_init(&loading->layout, arena, model->inventory, model->settings->limits->value[CV_LIMIT_LINK_HOPS]);
	place_files(loading);
	mark_operator_libraries(loading);
	for (size_t i = 0; i < CV_COUNT(order); i++)
		run_roots(loading, order[i]);
	cv_vec_each(world, &loading->worlds) {
		find_default_driver(loading, *world);
		cv_jetson_judge(&loading->totals, *world);
	}
	cv_vec_each(world, &loading->side_worlds)
		cv_vec_push(arena, &loading->worlds, *world);
	cv_vec_each(world, &loading->worlds) {
		if (cv_world_is_exhausted(*world))
			add_fault(loading, *world, CV_FAULT_WORK_LIMIT, NULL)->head.path =
				(*world)->is_container ? (*world)->root->path : NULL;
	}
	cv_doubts_find(&loading->totals, &loading->layout, loading->kinds);
	if (loading->side_worlds.count)
		cv_launches_drop_repeats(&model->faults);
	model->loaded = cv_arena_alloc(arena, count, sizeof(*model->loaded));
	for (size_t i = 0; i < count; i++)
		model->loaded[i] = loading->kinds[i] || loading->totals.files[i].is_reached;
	return 0;
}

enum cv_root_kind cv_loading_root_kind(const struct cv_loading *loading, const struct cv_file *file)
{
	return loading->kinds[file->index];
}

const struct cv_file *cv_loading_root(const struct cv_loading *loading, const struct cv_file *file)
{
	return loading->kinds[file->index] == CV_ROOT_NAMED ? file : loading->totals.files[file->index].root;
}

const struct cv_launch *cv_loading_launch(const struct cv_loading *loading, const struct cv_file *file)
{
	return loading->totals.files[(cv_loading_root(loading, file) ?: file)->index].launch;
}

const struct cv_layout *cv_loading_layout(const struct cv_loading *loading)
{
	return &loading->layout;
}

cv_strings cv_loading_chain(const struct cv_loading *loading, struct cv_arena *arena, const struct cv_file *file)
{
	const struct cv_file_state *states = loading->totals.files;
	const char *reversed[CV_LONGEST_CHAIN];
	const struct cv_file *at = states[file->index].loaded_by;
	size_t count = 0;
	cv_strings chain = { 0 };

	for (; at && count < CV_LONGEST_CHAIN; at = states[at->index].loaded_by)
		reversed[count++] = at->path;
	if (at)
		reversed[count - 1] = states[file->index].root->path;
	while (count)
		cv_vec_push(arena, &chain, reversed[--count]);
	return chain;
}

struct cv_version cv_loading_compat_level(const struct cv_loading *loading, const struct cv_file *file)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const struct cv_world *world = loading->world_of[file->index] ?: loading->worlds.items[0];
	const struct cv_library *driver = loading->totals.files[file->index].driver ?: world->driver;

	if (!driver || !driver->file || cv_file_is_stub(driver->file))
		return (struct cv_version){ 0 };

	struct cv_compat compat = cv_driver_compat(&scratch, driver->file, loading->target);

	return compat.fit == CV_COMPAT_SUITS ? compat.level : (struct cv_version){ 0 };
}
