#include "rules/model/loader/loading.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/component/libcuda.h"
#include "rules/model/loader/doubts.h"

struct model {
	const struct cv_inventory *inventory;
	const struct cv_target *target;
	const struct cv_load_settings *settings;
	enum cv_root_kind *kinds;

	bool has_run;
	struct cv_layout layout;
	struct cv_outcome outcome;
	CV_VEC(struct cv_world *) worlds;
	struct cv_world **world_of; /* by file index; NULL for a file that is never loaded on its own */
	struct cv_map needed;	    /* the names that any file asks for */
};

/* Apart, so that a question about a constant loading can run the model. */
struct cv_loading {
	struct model *model;
};

static void place_files(struct model *model)
{
	struct cv_arena *arena = model->outcome.arena;
	struct cv_world *shared = cv_world_create(&model->layout, NULL, model->target, model->settings);

	model->world_of = cv_arena_alloc(arena, model->inventory->files.count, sizeof(void *));
	cv_vec_each(volume, &model->inventory->volumes) {
		struct cv_world *world = shared;

		if (!(*volume)->parent && cv_volume_is_container(*volume)) {
			world = cv_world_create(&model->layout, *volume, model->target, model->settings);
			cv_vec_push(arena, &model->worlds, world);
		}
		cv_vec_each(node, &(*volume)->nodes) {
			const struct cv_file *file = (*node)->file;

			if (file && (cv_file_is_installed_subject(file) || model->kinds[file->index]))
				model->world_of[file->index] = world;
		}
	}
	cv_vec_push(arena, &model->worlds, shared);
	cv_vec_each(file, &model->inventory->files) {
		cv_vec_each(need, &(*file)->binary->host.needs)
			cv_map_put(&model->needed, arena, need->soname, need);
	}
}

static bool is_loadable(const struct cv_file *file)
{
	enum cv_host_type type = file->binary->host.type;

	return (type == CV_HOST_LIBRARY || type == CV_HOST_PROGRAM) && cv_text_equal(file->binary->format, "elf");
}

static bool is_needed(const struct model *model, const struct cv_file *file)
{
	return cv_map_get(&model->needed, cv_soname_of(file)) != NULL;
}

/*
 * Runs the roots of one @kind. A library can load inside its application and fail alone, so one that an earlier
 * process has loaded is not tried alone, and those that others need go last.
 */
static void run_roots(struct model *model, enum cv_root_kind kind)
{
	for (int needed = 0; needed <= 1; needed++) {
		cv_vec_each(each, &model->inventory->files) {
			const struct cv_file *file = *each;
			struct cv_world *world = model->world_of[file->index];
			const struct cv_file_state *state = &model->outcome.files[file->index];

			if (!world || model->kinds[file->index] != kind || !is_loadable(file) ||
			    is_needed(model, file) != needed)
				continue;
			if (state->is_visited && (kind < CV_ROOT_MODULE || needed) && !file->binary->host.python_module)
				continue;
			if (!cv_world_is_exhausted(world) && (kind || !cv_driver_is_stub(file)))
				cv_process_run(&model->outcome, world, file, kind);
		}
	}
}

static struct cv_fault *add_fault(struct model *model, struct cv_world *world, enum cv_fault_kind kind)
{
	struct cv_fault *fault = cv_arena_new(model->outcome.arena, struct cv_fault);

	*fault = (struct cv_fault){ .kind = kind, .severity = CV_WARNING, .world = world };
	cv_vec_push(model->outcome.arena, &model->outcome.faults, fault);
	return fault;
}

/* The runtime opens the driver by name, so a compat library that is first on the path serves all that runs. */
static void find_default_driver(struct model *model, struct cv_world *world)
{
	struct cv_name *name = cv_world_name(world, CV_DRIVER_SONAME);

	cv_vec_each(copy, cv_layout_copies(&model->layout, CV_DRIVER_SONAME)) {
		const struct cv_file *like = (*copy)->target ? (*copy)->target->file : NULL;

		if (!like || (world->machine && !cv_text_equal(world->machine, like->binary->host.machine)))
			continue;

		struct cv_pick pick =
			cv_search(world, &(struct cv_request){ name, cv_world_bare(world, like), NULL, NULL });

		if (!cv_pick_loads(&pick) || !pick.opening->library->file)
			return;

		struct cv_fault *fault = add_fault(model, world, CV_FAULT_DRIVER);

		fault->name = name;
		fault->pick = pick;
		world->driver = pick.opening->library;
		return;
	}
}

static struct model *run(const struct cv_loading *loading)
{
	static const enum cv_root_kind order[] = { CV_ROOT_NAMED, CV_ROOT_MODULE, CV_ROOT_KERNELS, CV_ROOT_PLAIN,
						   CV_ROOT_NONE };
	struct model *model = loading->model;
	struct cv_arena *arena = model->outcome.arena;

	if (model->has_run)
		return model;
	model->has_run = true;
	model->outcome.files = cv_arena_alloc(arena, model->inventory->files.count, sizeof(*model->outcome.files));
	cv_layout_init(&model->layout, arena, model->inventory, model->settings->limits->value[CV_LIMIT_LINK_HOPS]);
	place_files(model);
	for (size_t i = 0; i < CV_COUNT(order); i++)
		run_roots(model, order[i]);
	cv_vec_each(world, &model->worlds) {
		find_default_driver(model, *world);
		if (cv_world_is_exhausted(*world))
			add_fault(model, *world, CV_FAULT_TOO_MUCH)->undecided = true;
	}
	cv_weigh_faults(&model->outcome, &model->layout, model->kinds);
	return model;
}

int cv_loading_build(struct cv_arena *arena, const struct cv_inventory *inventory, const struct cv_target *target,
		     const struct cv_load_settings *settings, const struct cv_loading **out, struct cv_error *err)
{
	struct cv_loading *loading = cv_arena_new(arena, struct cv_loading);

	loading->model = cv_arena_new(arena, struct model);
	*loading->model = (struct model){
		.inventory = inventory, .target = target, .settings = settings, .outcome.arena = arena
	};
	*out = loading;
	return cv_roots_find(arena, inventory, target, settings, &loading->model->kinds, err);
}

const cv_faults *cv_loading_faults(const struct cv_loading *loading)
{
	return &run(loading)->outcome.faults;
}

bool cv_loading_is_entry(const struct cv_loading *loading, const struct cv_file *file)
{
	return loading->model->kinds[file->index] == CV_ROOT_NAMED;
}

bool cv_loading_reaches(const struct cv_loading *loading, const struct cv_file *file)
{
	return loading->model->kinds[file->index] || run(loading)->outcome.files[file->index].is_reached;
}

cv_strings cv_loading_chain(const struct cv_loading *loading, struct cv_arena *arena, const struct cv_file *file)
{
	const struct cv_file_state *states = run(loading)->outcome.files;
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
	const struct model *model = run(loading);
	const struct cv_world *world = (file ? model->world_of[file->index] : NULL) ?: model->worlds.items[0];
	const struct cv_library *driver = (file ? model->outcome.files[file->index].driver : NULL) ?: world->driver;

	if (!driver || !driver->file || cv_driver_is_stub(driver->file))
		return (struct cv_version){ 0 };

	struct cv_compat compat = cv_driver_compat(&scratch, driver->file, model->target);

	return compat.fit == CV_COMPAT_SUITS ? compat.level : (struct cv_version){ 0 };
}

cv_strings cv_loading_assumptions(const struct cv_loading *loading, struct cv_arena *arena)
{
	enum { MOST_NAMES = 200 };
	static const char *const openings[CV_WAYS] = {
		[CV_WAY_COMPAT] = "Taken from the image's compat package, which the container runtime turns on",
		[CV_WAY_PRELOADED] = "Taken to be loaded by Python code from site-packages, being off the search path",
		[CV_WAY_BESIDE] = "Taken to be put on the search path, being in the artifact",
		[CV_WAY_JETPACK] = "Supplied by the target's JetPack",
		[CV_WAY_DRIVER] = "Supplied by the host, as part of its driver",
		[CV_WAY_DEPENDENCY] = "Taken to come with the package's dependencies",
		[CV_WAY_UNREAD] = "Taken to be sound, though not read",
		[CV_WAY_ASSUMED] = "Taken to be installed on the machine",
	};
	struct cv_outcome *outcome = &run(loading)->outcome;
	cv_strings sentences = { 0 };

	for (size_t way = 0; way < CV_WAYS; way++) {
		cv_strings *names = &outcome->assumed[way];

		cv_strings_sort_unique(names);
		if (openings[way] && names->count)
			cv_vec_push(arena, &sentences,
				    cv_arena_printf(arena, "%s: %s", openings[way],
						    cv_text_list(arena, names, MOST_NAMES)));
	}
	return sentences;
}
