#include "rules/model/loader/process.h"

#include <assert.h>
#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/component/libcuda.h"
#include "rules/model/loader/bind.h"
#include "rules/model/loader/conflict.h"
#include "rules/model/loader/host_program.h"
#include "rules/model/loader/shortcut.h"

const struct cv_mapping *cv_process_find(const struct cv_process *process, const struct cv_name *name)
{
	return name->process == process->serial ? &process->members.items[name->member] : NULL;
}

static cv_strings chain_to(const struct cv_process *process, size_t index)
{
	const char *reversed[CV_LONGEST_CHAIN];
	size_t count = 0;
	cv_strings chain = { 0 };

	for (index = process->members.items[index].parent; index != CV_NO_MEMBER && count < CV_LONGEST_CHAIN;
	     index = process->members.items[index].parent) {
		const struct cv_library *library = process->members.items[index].library;

		reversed[count++] = library->file ? library->file->path : library->name;
	}
	if (index != CV_NO_MEMBER)
		reversed[count - 1] = process->root->path;
	while (count)
		cv_vec_push(process->outcome->arena, &chain, reversed[--count]);
	return chain;
}

struct cv_fault *cv_process_add_fault(struct cv_process *process, size_t index, enum cv_fault_kind kind,
				      struct cv_name *name)
{
	struct cv_fault *fault = cv_arena_new(process->outcome->arena, struct cv_fault);
	const struct cv_mapping *provider = name ? cv_process_find(process, name) : NULL;

	*fault = (struct cv_fault){
		.kind = kind,
		.severity = process->kind ? CV_ERROR : CV_WARNING,
		.world = process->world,
		.file = process->members.items[index].library->file,
		.root = process->root,
		.chain = chain_to(process, index),
		.name = name,
	};
	if (provider)
		fault->pick = provider->pick;
	if (provider && provider->parent != index && provider->parent != CV_NO_MEMBER)
		fault->picked_for = process->members.items[provider->parent].library->file;
	cv_vec_push(process->outcome->arena, &process->outcome->faults, fault);
	return fault;
}

/* The faults of what lies beside the artifact count only where the artifact loads it. */
static bool is_judged(const struct cv_process *process, const struct cv_library *library)
{
	return process->is_judged && library->file && (process->kind || cv_file_is_subject(library->file));
}

static void note_file(struct cv_process *process, const struct cv_file *file, size_t parent)
{
	struct cv_file_state *state = &process->outcome->files[file->index];

	state->is_visited = true;
	if (!process->kind || state->is_reached)
		return;
	state->is_reached = true;
	state->root = process->root;
	state->loaded_by = parent == CV_NO_MEMBER ? NULL : process->members.items[parent].library->file;
}

static void name_member(struct cv_process *process, struct cv_name *name, size_t index)
{
	if (name->process != process->serial) {
		name->process = process->serial;
		name->member = index;
	}
}

static void prepare(struct cv_world *world, struct cv_library *library)
{
	const struct cv_host *host = library->host;

	library->needs = cv_arena_alloc(world->arena, host->needs.count + 1, sizeof(*library->needs));
	for (size_t i = 0; i < host->needs.count; i++)
		library->needs[i].name = cv_world_name(world, host->needs.items[i].soname);
	if (host->soname)
		library->soname = cv_world_name(world, host->soname);
}

/* Adds what @pick leads to, unless that file is loaded already under another name, and returns its place. */
static size_t map(struct cv_process *process, const struct cv_pick *pick, size_t parent,
		  const struct cv_lineage *lineage)
{
	struct cv_library *library = pick->opening->library;

	bool is_skipped = cv_shortcut_skips(process, pick->opening);

	if (library->process == process->serial)
		return library->member;
	library->process = process->serial;
	library->member = process->members.count;
	*cv_vec_add(&process->scratch, &process->members) =
		(struct cv_mapping){ library, *pick, parent, lineage, is_skipped, is_skipped };
	if (library->host && !library->needs)
		prepare(process->world, library);
	if (library->soname)
		name_member(process, library->soname, library->member);
	if (library->file)
		note_file(process, library->file, parent);
	if (cv_library_is_opaque(library))
		cv_vec_push(&process->scratch, &process->opaque, library);
	return library->member;
}

static const struct cv_lineage *inherit(struct cv_process *process, struct cv_opening *opening,
					const struct cv_lineage *rest)
{
	if (!cv_search_is_inherited(process->world, opening))
		return rest;

	struct cv_lineage *lineage = cv_arena_new(&process->scratch, struct cv_lineage);

	*lineage = (struct cv_lineage){ opening, rest };
	return lineage;
}

static struct cv_request request_of(const struct cv_process *process, size_t index, struct cv_name *name)
{
	assert(process->members.items);

	const struct cv_mapping *member = &process->members.items[index];

	return (struct cv_request){ name, member->pick.opening, member->lineage, NULL };
}

static void note_missing(struct cv_process *process, size_t index, struct cv_need_state *need,
			 const struct cv_pick *pick)
{
	struct cv_world *world = process->world;
	struct cv_fault *fault = need->missing;

	if (world->unknown.process != process->serial) {
		world->unknown.process = process->serial;
		cv_vec_push(&process->scratch, &process->opaque, &world->unknown);
	}
	if (!is_judged(process, process->members.items[index].library))
		return;
	if (!fault) {
		struct cv_request request = request_of(process, index, need->name);

		fault = need->missing = cv_process_add_fault(process, index, CV_FAULT_LIBRARY, need->name);
		fault->pick = *pick;
		request.trace = &fault->searched;
		cv_search(world, &request);
	}
	/* A failed dlopen() is as an absent library, and fine, unless it lacks a part of the GPU stack that it is there
	 * for. */
	if (process->in_dlopen && (!need->name->row || cv_catalog_in_kit(need->name->row, "system")))
		fault->by_dlopen = true;
	else if (process->kind == CV_ROOT_MODULE && process->root->binary->host.python_module && !process->in_host)
		cv_vec_push(world->arena, &fault->stops_extensions, process->root);
	else if (process->kind == CV_ROOT_KERNELS || process->kind == CV_ROOT_PLAIN)
		fault->stops_kernels = true;
	else if (process->kind)
		fault->stops_entry = true;
}

/* Records what is remarkable about a library that the member at @index has just had loaded. */
static struct cv_fault *note_loaded(struct cv_process *process, size_t index, struct cv_need_state *need,
				    const struct cv_pick *pick)
{
	const struct cv_library *requester = process->members.items[index].library;
	const struct cv_file *file = pick->opening->library->file;
	struct cv_name *name = need->name;

	if (!is_judged(process, requester))
		return NULL;
	if (!(name->noted & (1U << pick->way)))
		cv_vec_push(process->outcome->arena, &process->outcome->assumed[pick->way], name->text);
	name->noted |= 1U << pick->way;
	if (need->is_noted || !file)
		return NULL;

	bool is_off_path = pick->way == CV_WAY_BESIDE && process->kind >= CV_ROOT_MODULE &&
			   file->volume == requester->file->volume && !file->volume->package;

	if (!is_off_path && !(cv_text_starts(name->text, "libcuda") && cv_driver_is_libcuda(file)))
		return NULL;
	need->is_noted = true;
	return cv_process_add_fault(process, index, is_off_path ? CV_FAULT_OFF_PATH : CV_FAULT_DRIVER, name);
}

/* Whether @pick would have been needless, had the library been loaded for another file. */
static bool is_last_resort(const struct cv_world *world, const struct cv_name *name, const struct cv_pick *pick)
{
	if (cv_way_is_search(pick->way) && !pick->refusal)
		return false;
	return !cv_pick_loads(pick) || pick->way == CV_WAY_BESIDE ||
	       (!pick->opening->library->file && cv_layout_copies(world->layout, name->text)->count && !name->row);
}

/* Satisfies one need of the member at @index, which passes @lineage on. */
static void load_need(struct cv_process *process, size_t index, struct cv_need_state *need,
		      const struct cv_lineage *lineage)
{
	bool is_loaded = cv_process_find(process, need->name) != NULL;

	process->world->steps++;
	if (is_loaded && need->is_claimed)
		return;

	struct cv_request request = request_of(process, index, need->name);
	struct cv_pick pick = cv_search(process->world, &request);

	if (cv_pick_loads(&pick) && cv_way_is_search(pick.way) && !need->is_claimed) {
		need->name->found_for = need->name->found_for ?: request.requester->library->file;
		cv_conflict_claim(process, index, need->name, &pick);
	}
	need->is_claimed = true;
	if (is_loaded)
		return;
	if (is_last_resort(process->world, need->name, &pick) && cv_shortcut_fails(process))
		return;
	if (!cv_pick_loads(&pick)) {
		note_missing(process, index, need, &pick);
		return;
	}
	name_member(process, need->name, map(process, &pick, index, lineage));
	note_loaded(process, index, need, &pick);
}

/* Breadth first, as the loader goes, through the members from @first on. */
static void expand(struct cv_process *process, size_t first)
{
	for (size_t index = first; index < process->members.count && cv_process_goes_on(process); index++) {
		struct cv_mapping member = process->members.items[index];
		const struct cv_host *host = member.library->host;

		if (member.is_expanded || !host)
			continue;
		process->members.items[index].is_expanded = true;

		const struct cv_lineage *lineage = inherit(process, member.pick.opening, member.lineage);

		for (size_t i = 0; i < host->needs.count && !process->has_given_up; i++) {
			if (!host->needs.items[i].versions_only)
				load_need(process, index, &member.library->needs[i], lineage);
		}
	}
}

/* Checks the members that are new against all that is loaded now, which is all that they can see. */
static void judge(struct cv_process *process)
{
	for (; process->judged < process->members.count && cv_process_goes_on(process); process->judged++) {
		const struct cv_mapping *member = &process->members.items[process->judged];

		if (!member->is_skipped && is_judged(process, member->library))
			cv_bind(process, process->judged);
	}
}

/* The kernel maps a program's interpreter, which is then there under its SONAME. */
static void load_interpreter(struct cv_process *process, size_t index)
{
	struct cv_library *program = process->members.items[index].library;
	struct cv_need_state *need = &program->needs[program->host->needs.count];

	if (!program->host->interpreter || process->members.items[index].is_skipped)
		return;
	need->name = cv_world_name(process->world, program->host->interpreter);
	load_need(process, index, need, NULL);
	if (need->missing)
		need->missing->is_interpreter = true;
}

/* Loads @text for no file in particular, if it is at hand. */
static void load_implied(struct cv_process *process, const char *text)
{
	struct cv_world *world = process->world;
	struct cv_name *name = cv_world_name(world, text);
	struct cv_pick pick =
		cv_search(world, &(struct cv_request){ name, cv_world_bare(world, process->root), NULL, NULL });

	if (!cv_process_find(process, name) && cv_pick_loads(&pick) && pick.opening->library->host)
		name_member(process, name, map(process, &pick, CV_NO_MEMBER, process->program));
}

static void load_environment(struct cv_process *process)
{
	struct cv_world *world = process->world;
	const char *list =
		cv_roots_environment(world->is_container ? world->root : NULL, world->settings, "LD_PRELOAD");
	cv_strings preloads = cv_strings_split(&process->scratch, list, ": ");

	cv_vec_each(preload, &preloads)
		load_implied(process, cv_arena_string(world->arena, *preload));
}

static size_t map_program(struct cv_process *process, const struct cv_file *file)
{
	struct cv_pick pick = { .way = CV_WAY_PATH, .opening = cv_world_open_file(process->world, file) };
	size_t index = map(process, &pick, CV_NO_MEMBER, NULL);

	process->program = inherit(process, pick.opening, NULL);
	load_interpreter(process, index);
	load_environment(process);
	return index;
}

/* What a process holds before it opens the library @root. */
static void load_host(struct cv_process *process, const struct cv_library *root)
{
	static const char *const of_any_interpreter[] = { "libm.so.6", "libpthread.so.0", "libdl.so.2" };
	const struct cv_file *program = cv_host_program_of(process->world, root);

	process->in_host = true;
	if (program) {
		map_program(process, program);
	} else if (!process->is_musl || !process->world->has_glibc) {
		load_environment(process);
		load_implied(process, "libc.so.6");
		for (size_t i = 0; i < CV_COUNT(of_any_interpreter) && (root->host->python_module || root->host->nif);
		     i++)
			load_implied(process, of_any_interpreter[i]);
	}
	expand(process, 0);
	judge(process);
	process->in_host = false;
}

/* What Python code must have loaded for the root to be found at all comes first, with all that it needs. */
static void load_preloaded(struct cv_process *process, size_t root)
{
	const struct cv_library *library = process->members.items[root].library;

	for (size_t i = 0; library->site && i < library->host->needs.count; i++) {
		struct cv_request request = request_of(process, root, library->needs[i].name);
		size_t first = process->members.count;

		if (process->has_given_up || library->host->needs.items[i].versions_only ||
		    cv_process_find(process, request.name) ||
		    cv_search(process->world, &request).way != CV_WAY_PRELOADED)
			continue;
		load_need(process, root, &library->needs[i], process->program);
		expand(process, first);
	}
}

static bool try_dlopen(struct cv_process *process, size_t index, const char *text)
{
	struct cv_request request = request_of(process, index, cv_world_name(process->world, text));
	struct cv_library *requester = request.requester->library;
	size_t first = process->members.count;

	if (cv_process_find(process, request.name))
		return true;

	struct cv_pick pick = cv_search(process->world, &request);

	if (!cv_pick_loads(&pick) || !pick.opening->library->file || pick.way == CV_WAY_BESIDE)
		return pick.way == CV_WAY_DRIVER || pick.way == CV_WAY_CAPTURED;

	/* What dlopen() loads inherits no RPATH but the main program's. */
	name_member(process, request.name, map(process, &pick, index, process->program));

	struct cv_need_state need = { .name = request.name, .is_noted = requester->opens_driver };
	struct cv_fault *fault = note_loaded(process, index, &need, &pick);

	requester->opens_driver = need.is_noted;
	if (fault)
		fault->by_dlopen = true;
	expand(process, first);
	judge(process);
	return true;
}

/* The names that @library may open. One that ends in ".so" may get a version at run time, so it has several forms. */
static void list_dlopens(struct cv_world *world, struct cv_library *library)
{
	const char *own = cv_soname_ending(library->name);
	const char *release = cv_version_text(world->arena, cv_version_cut(library->release, 3));

	cv_vec_each(name, &library->host->may_load) {
		cv_strings *forms = cv_vec_add(world->arena, &library->dlopens);

		if (strcmp(*name, "libcuda.so") == 0) {
			if (cv_strings_search(&library->host->may_load, CV_DRIVER_SONAME))
				continue;
		} else if (!*cv_soname_ending(*name)) {
			if (release)
				cv_vec_push(world->arena, forms,
					    cv_arena_printf(world->arena, "%s.%s", *name, release));
			if (*own)
				cv_vec_push(world->arena, forms, cv_arena_printf(world->arena, "%s.%s", *name, own));
		}
		cv_vec_push(world->arena, forms, *name);
	}
}

static void load_dlopens(struct cv_process *process)
{
	for (size_t index = 0; index < process->members.count && cv_process_goes_on(process); index++) {
		struct cv_library *library = process->members.items[index].library;

		if (!library->file || !library->host->may_load.count)
			continue;
		if (!library->dlopens.count)
			list_dlopens(process->world, library);
		cv_vec_each(forms, &library->dlopens) {
			cv_vec_each(form, forms) {
				if (process->has_given_up || try_dlopen(process, index, *form))
					break;
			}
		}
	}
}

static void sum_up_root(struct cv_process *process, size_t first)
{
	struct cv_file_state *state = &process->outcome->files[process->root->index];

	state->lacks_library = process->world->unknown.process == process->serial;
	for (size_t i = first; i < process->members.count; i++)
		state->uses_gpu = state->uses_gpu || cv_library_is_for_gpu(process->members.items[i].library);
}

static void note_driver(struct cv_process *process)
{
	const struct cv_mapping *driver = cv_process_find(process, cv_world_name(process->world, CV_DRIVER_SONAME));

	cv_vec_each(member, &process->members) {
		const struct cv_file *file = member->library->file;

		if (driver && file && !process->outcome->files[file->index].driver)
			process->outcome->files[file->index].driver = driver->library;
	}
}

/* Code for another CPU or C library is the business of wrong-machine, and all that it lacks would be noise. */
static bool belongs(const struct cv_world *world, const struct cv_host *host, enum cv_root_kind kind)
{
	const struct cv_image *image = world->is_container ? world->root->image : NULL;
	const char *machine = world->is_container ? world->machine : world->target->machine;

	if (world->has_musl && !world->has_glibc && !cv_search_is_musl(world, host))
		return false;
	if (!kind && world->has_glibc && !world->has_musl && cv_search_is_musl(world, host))
		return false;
	return !machine || cv_text_equal(machine, host->machine) || (kind && world->is_container && !image);
}

static void load_root(struct cv_process *process)
{
	size_t first = 0;

	if (process->root->binary->host.type == CV_HOST_PROGRAM) {
		map_program(process, process->root);
	} else {
		struct cv_pick pick = { .way = CV_WAY_PATH,
					.opening = cv_world_open_file(process->world, process->root) };

		load_host(process, pick.opening->library);
		first = map(process, &pick, CV_NO_MEMBER, process->program);
		load_preloaded(process, first);
	}
	expand(process, first);
	judge(process);
	sum_up_root(process, first);
	process->in_dlopen = true;
	load_dlopens(process);
	if (!cv_process_goes_on(process) || !process->is_judged)
		return;
	if (process->kind) {
		note_driver(process);
		cv_conflict_find_mixtures(process);
	}
	cv_shortcut_learn(process);
}

void cv_process_run(struct cv_outcome *outcome, struct cv_world *world, const struct cv_file *root,
		    enum cv_root_kind kind)
{
	for (bool is_hasty = true, is_done = false; !is_done; is_hasty = false) {
		struct cv_process process = {
			.outcome = outcome,
			.world = world,
			.root = root,
			.kind = kind,
			.serial = ++outcome->serial,
			.is_judged = belongs(world, &root->binary->host, kind),
			.is_musl = cv_search_is_musl(world, &root->binary->host),
			.is_hasty = is_hasty,
		};

		load_root(&process);
		is_done = !process.has_given_up;
		cv_arena_deinit(&process.scratch);
	}
}
