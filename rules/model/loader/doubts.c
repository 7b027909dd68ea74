#include "rules/model/loader/doubts.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "rules/component/libcuda.h"
#include "rules/model/loader/bind.h"
#include "rules/model/loader/supply.h"

/* So that many files with one symbol, or one name, cost no more than a few. */
#define MOST_DEFINERS 16
#define MOST_COPIES 64

/* How the Python extensions of one package fare. */
struct package_state {
	bool has_gpu_extension;
	bool gpu_extension_loads;
	bool any_extension_loads;
};

typedef CV_VEC(const struct cv_file *) file_list;

struct scale {
	struct cv_arena *scratch;
	const struct cv_outcome *outcome;
	const struct cv_layout *layout;
	struct cv_map packages;		/* of struct package_state */
	struct cv_map definers;		/* of file_list, by missing symbol */
	struct cv_fault **last_folding; /* by file index */
	bool has_gaps;			/* a layer or a directory could not be read */
};

static void doubt(struct cv_fault *fault, const char *reason)
{
	if (fault->severity == CV_ERROR) {
		fault->severity = CV_WARNING;
		fault->doubt = reason;
	}
}

/* Extensions without metadata, such as Python's own, go by their directory. */
static struct package_state *package_of(struct scale *scale, const struct cv_file *file)
{
	const struct cv_package *package = file->package ?: file->volume->package;
	const char *key = package ? cv_arena_printf(scale->scratch, "%p", (const void *)package) :
				    cv_path_directory(scale->scratch, file->path);
	struct package_state *state = cv_map_get(&scale->packages, key);

	if (!state) {
		state = cv_arena_new(scale->scratch, struct package_state);
		cv_map_put(&scale->packages, scale->scratch, key, state);
	}
	return state;
}

static void survey_packages(struct scale *scale, const enum cv_root_kind *kinds)
{
	cv_vec_each(file, &scale->layout->inventory->files) {
		const struct cv_file_state *extension = &scale->outcome->files[(*file)->index];

		if (!kinds[(*file)->index] || !(*file)->binary->host.python_module)
			continue;

		struct package_state *package = package_of(scale, *file);

		package->has_gpu_extension |= extension->uses_gpu;
		package->gpu_extension_loads |= extension->uses_gpu && !extension->lacks_library;
		package->any_extension_loads |= !extension->lacks_library;
	}
}

static bool is_of_dependency(struct scale *scale, const struct cv_fault *fault, const struct cv_file *file)
{
	const cv_dependencies *requirements = cv_supply_dependencies(fault->world, file);
	const char *text = fault->name->text;
	const char *stem =
		cv_dependency_name(scale->scratch, cv_arena_copy(scale->scratch, text, cv_soname_stem(text)));

	cv_vec_each(requirement, requirements) {
		/* libtorch_cuda.so is torch's. */
		const char *rest = cv_text_after(cv_text_after(stem, "lib"), requirement->name);

		if (!requirement->for_extra &&
		    (cv_dependency_is_for(requirement, fault->name->row) || cv_dependency_brings(requirement, text) ||
		     (rest && (!*rest || *rest == '-'))))
			return true;
	}
	return false;
}

static bool stops_a_package(struct scale *scale, const struct cv_fault *fault)
{
	const struct package_state *previous = NULL;

	cv_vec_each(extension, &fault->stops_extensions) {
		const struct package_state *package = package_of(scale, *extension);

		if (package == previous)
			continue;
		previous = package;
		if (!(package->has_gpu_extension ? package->gpu_extension_loads : package->any_extension_loads) ||
		    is_of_dependency(scale, fault, *extension))
			return true;
	}
	return fault->stops_extensions.count && is_of_dependency(scale, fault, fault->file);
}

/* Whether the two share a directory that is some application's own. */
static bool are_of_one_application(struct cv_arena *arena, const char *a, const char *b)
{
	CV_PATTERN(common_ground, "^(|opt|(usr(/local)?/?)?(lib(64|exec)?(/\\w+-linux-\\w+)?|share)?)$");
	size_t length = 0;

	while (a[length] && a[length] == b[length])
		length++;
	return !cv_pattern_test(&common_ground, cv_path_directory(arena, cv_arena_copy(arena, a, length)));
}

/* Applications that come with their own libraries are started by a script that sets the search path. */
static bool has_launcher(struct scale *scale, const struct cv_fault *fault)
{
	const cv_copies *copies = cv_layout_copies(scale->layout, fault->name->text);

	for (size_t i = 0; i < copies->count && i < MOST_COPIES; i++) {
		const struct cv_copy *copy = copies->items[i];
		const struct cv_file *file = copy->target ? copy->target->file : NULL;

		if (file && copy->volume == fault->file->volume &&
		    cv_hosts_match(&file->binary->host, &fault->file->binary->host) &&
		    are_of_one_application(scale->scratch, copy->node->name, fault->file->name))
			return true;
	}
	return false;
}

/* Adds @name to the last such fault of the same file, if that has the same doubt and the same other file. */
static void fold(struct scale *scale, struct cv_fault *fault, const char *name)
{
	struct cv_fault **last = &scale->last_folding[fault->file->index];

	fault->is_folded = *last && (*last)->doubt == fault->doubt && (*last)->other == fault->other;
	if (fault->is_folded)
		cv_vec_push(scale->outcome->arena, &(*last)->likewise, name);
	else
		*last = fault;
}

static void weigh_library(struct scale *scale, struct cv_fault *fault)
{
	const struct cv_file *finder = fault->name->found_for;

	if (!scale->outcome->files[fault->file->index].is_reached && !fault->pick.way && has_launcher(scale, fault)) {
		fault->severity = CV_NOTE;
		fault->doubt =
			"nothing is known to load it, and a launcher may set the path to the application's own libraries";
		fold(scale, fault, fault->name->text);
		return;
	}
	if (scale->has_gaps && !fault->pick.way && fault->world->root) {
		fault->undecided = fault->severity == CV_ERROR;
		doubt(fault, "it may be in a part that could not be read");
	}
	if (fault->stops_entry || stops_a_package(scale, fault) || (fault->stops_kernels && !finder))
		return;
	if (fault->by_dlopen && !fault->stops_kernels && !fault->stops_extensions.count) {
		fault->severity = CV_NOTE;
		fault->undecided = false;
		fault->doubt = "it is opened with dlopen(), by code that can do without it";
	} else if (fault->stops_kernels) {
		doubt(fault, cv_arena_printf(scale->outcome->arena, "it loads in a process that already has %s",
					     finder->path));
	} else {
		doubt(fault, "other extensions of the package load, so this one may be optional");
	}
}

/* One pass over each file, through its exports or through the missing symbols, whichever is shorter. */
static void find_definers(struct scale *scale)
{
	enum { BISECTION_COST = 8 };
	CV_VEC(struct cv_export_key *) wanted = { 0 };

	cv_vec_each(fault, &scale->outcome->faults) {
		const char *name = (*fault)->kind == CV_FAULT_SYMBOL ? (*fault)->import->name : NULL;

		if (name && !cv_map_get(&scale->definers, name)) {
			struct cv_export_key *key = cv_arena_new(scale->scratch, struct cv_export_key);
			file_list *definers = cv_arena_new(scale->scratch, file_list);

			key->name = name;
			cv_map_put(&scale->definers, scale->scratch, name, definers);
			cv_map_put(&scale->definers, scale->scratch, cv_export_key_abbreviate(key), definers);
			cv_vec_push(scale->scratch, &wanted, key);
		}
	}
	cv_vec_each(file, &scale->layout->inventory->files) {
		const cv_exports *exports = &(*file)->binary->host.exports;
		bool bisect = wanted.count * BISECTION_COST < exports->count;
		size_t count = (*file)->volume->parent || !wanted.count ? 0 : bisect ? wanted.count : exports->count;

		for (size_t i = 0; i < count; i++) {
			const struct cv_export *export =
				bisect ? cv_exports_find_key(exports, wanted.items[i]) : &exports->items[i];
			file_list *definers = export ? cv_map_get(&scale->definers, export->name) : NULL;

			if (definers && definers->count < MOST_DEFINERS)
				cv_vec_push(scale->scratch, definers, *file);
		}
	}
}

/* Whether @file is another copy of a library that @fault's file asks for by name. */
static bool is_rival_copy(const struct cv_fault *fault, const struct cv_file *file)
{
	const char *name = cv_soname_of(file);

	cv_vec_each(need, &fault->file->binary->host.needs) {
		if (strcmp(need->soname, name) == 0)
			return true;
	}
	return false;
}

/* Whether Python code may load another copy of the provider before the loader gets to the system's. */
static bool may_be_preloaded(const struct scale *scale, const struct cv_fault *fault, const struct cv_file *copy)
{
	const struct cv_site *site = fault->world->libraries[fault->file->index]->site;

	return (fault->pick.way == CV_WAY_CACHE || fault->pick.way == CV_WAY_DEFAULT) &&
	       cv_sites_are_shared(site, cv_layout_site(scale->layout, copy->volume, copy->name));
}

static void weigh_symbol(struct scale *scale, struct cv_fault *fault, const enum cv_root_kind *kinds)
{
	const file_list *definers = cv_map_get(&scale->definers, fault->import->name);
	const struct cv_site *site = fault->world->libraries[fault->file->index]->site;

	cv_vec_each(each, definers) {
		const struct cv_file *file = *each;
		const struct cv_host *host = &file->binary->host;
		bool is_rival = fault->name || is_rival_copy(fault, file);

		if (file == fault->file || !cv_hosts_match(host, &fault->file->binary->host) ||
		    cv_driver_is_stub(file) || !cv_volumes_coexist(file->volume, fault->file->volume) ||
		    !cv_host_defines(host, fault->import))
			continue;
		if (!fault->other || (is_rival_copy(fault, file) && !is_rival_copy(fault, fault->other)))
			fault->other = file;
		if (is_rival && may_be_preloaded(scale, fault, file))
			doubt(fault, "it loads if Python code loads the copy in site-packages first");
		if (is_rival)
			continue;
		if (cv_sites_are_shared(site, cv_layout_site(scale->layout, file->volume, file->name)))
			doubt(fault, "it loads if Python code first loads the file that defines it with RTLD_GLOBAL");
		else if (kinds[fault->root->index] == CV_ROOT_KERNELS)
			doubt(fault, "it loads as a plug-in of a program that defines it");
	}
	if (fault->doubt && fault->other)
		fold(scale, fault, fault->import->name);
}

static void weigh_version(struct scale *scale, struct cv_fault *fault)
{
	const cv_copies *copies = cv_layout_copies(scale->layout, fault->name->text);

	for (size_t i = 0; i < copies->count && i < MOST_COPIES; i++) {
		const struct cv_file *file = copies->items[i]->target ? copies->items[i]->target->file : NULL;
		bool has_all = file && cv_hosts_match(&file->binary->host, &fault->file->binary->host) &&
			       cv_volumes_coexist(file->volume, fault->file->volume) && !cv_driver_is_stub(file);

		cv_vec_each(node, &fault->nodes)
			has_all = has_all && cv_strings_contain(&file->binary->host.version_definitions, *node);
		if (!has_all)
			continue;
		fault->other = fault->other ?: file;
		if (may_be_preloaded(scale, fault, file) && !cv_catalog_in_kit(fault->name->row, "system"))
			doubt(fault, "it loads if Python code loads the copy in site-packages first");
	}
}

/* Whether something was left unread that is more than one file, and so might hold any library. */
static bool has_gaps(const struct cv_inventory *inventory)
{
	cv_vec_each(unread, &inventory->unread) {
		bool is_one_file = !unread->matters;

		cv_vec_each(volume, &inventory->volumes) {
			const char *name = is_one_file ? NULL : cv_text_after(unread->path, (*volume)->prefix);

			is_one_file |= name && *name && cv_map_get(&(*volume)->by_name, name);
		}
		if (!is_one_file)
			return true;
	}
	return false;
}

void cv_weigh_faults(struct cv_outcome *outcome, const struct cv_layout *layout, const enum cv_root_kind *kinds)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct scale scale = { .scratch = &scratch, .outcome = outcome, .layout = layout };

	if (!outcome->faults.count)
		return;
	scale.last_folding = cv_arena_alloc(&scratch, layout->inventory->files.count, sizeof(void *));
	scale.has_gaps = has_gaps(layout->inventory);
	survey_packages(&scale, kinds);
	find_definers(&scale);
	cv_vec_each(fault, &outcome->faults) {
		if ((*fault)->kind == CV_FAULT_LIBRARY)
			weigh_library(&scale, *fault);
		else if ((*fault)->kind == CV_FAULT_SYMBOL)
			weigh_symbol(&scale, *fault, kinds);
		else if ((*fault)->kind == CV_FAULT_VERSION)
			weigh_version(&scale, *fault);
	}
}
