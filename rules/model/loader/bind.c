#include "rules/model/loader/bind.h"

#include <string.h>

#include "formats/base/text.h"
#include "rules/component/floor.h"
#include "rules/data/symbols.h"
#include "rules/model/loader/host_program.h"
#include "rules/model/loader/shortcut.h"

struct binding {
	struct cv_process *process;
	size_t index;
	struct cv_library *library;
	size_t pass;		   /* numbers each walk through the imports */
	struct cv_library *recent; /* imports are sorted, so neighbours tend to share a definer */
	const char *recent_text;
	struct cv_name *recent_name;
	struct cv_export_key key; /* of the import that was last looked for */
};

/* As the definer of an import that needs no further look: it is weak, an interpreter's, or already reported. */
static struct cv_library settled;

/* After check_match() in glibc's elf/dl-lookup.c. @first is the first export that has the import's name. */
static bool matches(const struct cv_host *host, const struct cv_export *first, const struct cv_import *import)
{
	const struct cv_export *end = host->exports.items + host->exports.count;

	for (const struct cv_export *export = first;
	     export < end && (export == first || !strcmp(export->name, first->name)); export ++) {
		if (!export->version || (import->version ? !strcmp(export->version, import->version) : !export->hidden))
			return true;

		/* A reference from before there were versions gets the oldest, hidden or not. */
		if (!import->version && host->version_definitions.count &&
		    !strcmp(export->version, host->version_definitions.items[0]))
			return true;
	}
	return false;
}

bool cv_host_defines(const struct cv_host *host, const struct cv_import *import)
{
	const struct cv_export *first = cv_exports_find(&host->exports, import->name);

	return first && matches(host, first, import);
}

/* cv_exports_find, for names in rising order: it gallops on from *@cursor, where the last search ended. */
static const struct cv_export *find_next(const cv_exports *exports, size_t *cursor, const char *name)
{
	size_t low = *cursor;
	size_t high = exports->count;
	bool is_galloping = true;
	bool is_found = false;

	for (size_t stride = 1; low < high; stride *= 4) {
		size_t probe = is_galloping && stride < high - low ? low + stride - 1 : low + (high - low) / 2;
		int order = strcmp(exports->items[probe].name, name);

		if (order < 0) {
			low = probe + 1;
		} else {
			high = probe;
			is_galloping = false;
			is_found = order == 0;
		}
	}
	*cursor = low;
	return is_found ? &exports->items[low] : NULL;
}

/* Abbreviations are in an order of their own. @key is kept from one library to the next. */
static const struct cv_export *find_abbreviated(const cv_exports *exports, struct cv_export_key *key, const char *name)
{
	if (key->name != name)
		*key = (struct cv_export_key){ .name = name };
	return cv_exports_find_key(exports, key);
}

/* Within one pass of @binding, imports must be asked about in their order. */
static bool defines(struct binding *binding, struct cv_library *library, const struct cv_import *import)
{
	binding->process->world->steps++;
	if (!library || !library->host || library == binding->library)
		return false;
	if (library->cursor_for != binding->pass) {
		library->cursor_for = binding->pass;
		library->cursor = 0;
	}

	const cv_exports *exports = &library->host->exports;
	const struct cv_export *first = exports->is_abbreviated ?
						find_abbreviated(exports, &binding->key, import->name) :
						find_next(exports, &library->cursor, import->name);

	return first && (binding->process->is_musl || matches(library->host, first, import));
}

static struct cv_library *provider_of(const struct cv_process *process, const struct cv_name *name)
{
	const struct cv_mapping *member = cv_process_find(process, name);

	return member ? member->library : NULL;
}

/* The version that the target gives for the series of @floor; not known when it gives none. */
static struct cv_version target_version(const struct cv_target *target, const struct cv_library *provider,
					const struct cv_floor *floor)
{
	const char *family = provider->row ? provider->row->family : NULL;

	if (cv_text_equal(floor->library, "glibc") && cv_text_equal(family, "glibc"))
		return cv_version_cut(target->glibc, 2);
	if (!floor->library || !cv_text_equal(family, "libstdc++"))
		return (struct cv_version){ 0 };
	return strcmp(floor->library, "GLIBCXX") == 0 ? target->glibcxx : target->cxxabi;
}

/* A container never gets its host's C library. For an image without one, --glibc says what its files will meet. */
static bool has_c_library_of_target(const struct cv_world *world)
{
	const struct cv_target *target = world->target;

	return !world->is_container ||
	       (!world->has_glibc && !world->has_musl && !target->jetpack && !target->all_libraries);
}

static bool lacks_node(struct cv_world *world, const struct cv_library *provider, const char *node)
{
	if (provider->host) {
		const cv_strings *nodes = &provider->host->version_definitions;

		/* The first definition is the file's own name, and answers a need like any other. */
		if (cv_text_equal(provider->host->soname, node))
			return false;
		world->steps += nodes->count;
		return nodes->count && !(provider->file && provider->file->damaged) && !cv_strings_contain(nodes, node);
	}

	struct cv_floor floor = cv_floor_of_node(node);
	struct cv_version has = target_version(world->target, provider, &floor);

	/* GLIBC_2.2.5 and its like are the only nodes with a third part. */
	if (cv_text_equal(floor.library, "glibc"))
		floor.version = cv_version_cut(floor.version, 2);
	return has_c_library_of_target(world) && cv_version_known(has) && cv_version_compare(floor.version, has) > 0;
}

/* glibc stops on an assertion when a versioned symbol is first found in its named file, and that has no versions. */
static void find_unversioned(struct binding *binding, const struct cv_need *need, struct cv_library *provider,
			     cv_strings *nodes)
{
	struct cv_process *process = binding->process;

	if (!provider->file || provider->host->has_symbol_versions || provider->host->version_definitions.count ||
	    cv_shortcut_fails(process))
		return;
	binding->pass = ++process->outcome->serial;
	cv_vec_each(import, &binding->library->host->imports) {
		if (!import->version || !cv_text_equal(import->library, need->soname) ||
		    !defines(binding, provider, import))
			continue;

		size_t first = 0;

		while (!defines(binding, process->members.items[first].library, import))
			first++;
		if (first == provider->member)
			cv_vec_push(process->world->arena, nodes, import->version);
	}
	cv_strings_sort_unique(nodes);
}

static void check_versions(struct binding *binding, const struct cv_need *need, struct cv_need_state *state)
{
	struct cv_process *process = binding->process;
	struct cv_library *provider = provider_of(process, state->name);
	cv_strings nodes = { 0 };

	if (!need->versions.count || !provider || provider == state->checked || state->lacks_version)
		return;
	cv_vec_each(version, &need->versions) {
		if (!version->weak && lacks_node(process->world, provider, version->name))
			cv_vec_push(process->world->arena, &nodes, version->name);
	}
	if (!nodes.count)
		find_unversioned(binding, need, provider, &nodes);
	state->checked = process->has_given_up ? NULL : provider;
	if (!nodes.count)
		return;
	state->lacks_version = true;
	cv_process_add_fault(process, binding->index, CV_FAULT_VERSION, state->name)->nodes = nodes;
}

/* Any member that is known to define @import. Which one the loader takes does not bear on whether it loads. */
static struct cv_library *find_definer(struct binding *binding, const struct cv_import *import)
{
	const struct cv_process *process = binding->process;

	if (defines(binding, binding->recent, import))
		return binding->recent;
	for (size_t i = 0; i < binding->library->host->needs.count; i++) {
		struct cv_library *provider = provider_of(process, binding->library->needs[i].name);

		if (provider != binding->recent && defines(binding, provider, import))
			return binding->recent = provider;
	}
	cv_vec_each(member, &process->members) {
		if (defines(binding, member->library, import))
			return binding->recent = member->library;
	}
	return NULL;
}

static struct cv_library *report(struct binding *binding, const struct cv_import *import, struct cv_name *name,
				 const char *doubt)
{
	if (cv_shortcut_fails(binding->process))
		return &binding->process->world->unknown;

	struct cv_fault *fault = cv_process_add_fault(binding->process, binding->index, CV_FAULT_SYMBOL, name);

	fault->import = import;
	fault->doubt = doubt;
	if (doubt)
		fault->severity = CV_WARNING;
	return &settled;
}

/* For a provider whose exports are not at hand. Calls into the driver are left to driver-too-old. */
static struct cv_library *bind_by_table(struct binding *binding, const struct cv_import *import, struct cv_name *name,
					struct cv_library *provider)
{
	const struct cv_symbol_history *history = cv_symbols_of_import(binding->library->host, import);

	if (!cv_version_known(provider->release) || cv_catalog_in_kit(provider->row, "driver"))
		return provider;
	if (history &&
	    (cv_symbol_is_newer(history, provider->release) || cv_symbol_is_gone(history, provider->release)))
		return find_definer(binding, import) ?: report(binding, import, name, NULL);
	if (!history && import->version && cv_symbol_is_unheard_of(import->version, import->name))
		return find_definer(binding, import) ?:
						       report(binding, import, name,
							      "no release in cuvet's table has it, so it is likely to be newer");
	return provider;
}

static bool has_weak_need(const struct cv_host *host, const struct cv_import *import)
{
	cv_vec_each(need, &host->needs) {
		if (strcmp(need->soname, import->library) != 0)
			continue;
		cv_vec_each(version, &need->versions) {
			if (version->weak && strcmp(version->name, import->version) == 0)
				return true;
		}
	}
	return false;
}

/* An opaque member that might define the versioned @import: one with that node, or another part of glibc. */
static struct cv_library *find_versioned_cover(struct binding *binding, const struct cv_import *import)
{
	cv_vec_each(each, &binding->process->opaque) {
		struct cv_library *library = *each;
		bool is_glibc = library->row && cv_text_equal(library->row->family, "glibc");

		binding->process->world->steps++;
		if (library->host ? cv_strings_contain(&library->host->version_definitions, import->version) :
				    is_glibc && cv_text_starts(import->version, "GLIBC_"))
			return library;
	}
	return NULL;
}

static struct cv_name *name_of(struct binding *binding, const char *text)
{
	if (text != binding->recent_text) {
		binding->recent_text = text;
		binding->recent_name = cv_world_name(binding->process->world, text);
	}
	return binding->recent_name;
}

static struct cv_library *bind_versioned(struct binding *binding, const struct cv_import *import)
{
	struct cv_world *world = binding->process->world;
	struct cv_name *name = name_of(binding, import->library);
	struct cv_library *provider = provider_of(binding->process, name);

	if (!provider && cv_shortcut_fails(binding->process))
		return &world->unknown;
	if (!provider)
		return world->unknown.process == binding->process->serial ? &world->unknown : &settled;
	if (defines(binding, provider, import))
		return provider;
	if (cv_library_is_opaque(provider))
		return bind_by_table(binding, import, name, provider);

	/* The loader never gets as far as the symbol, and the missing node has been reported. */
	if (lacks_node(world, provider, import->version) && !has_weak_need(binding->library->host, import))
		return provider;
	return find_definer(binding, import)		     ?:
		       find_versioned_cover(binding, import) ?:
							       report(binding, import, name, NULL);
}

static struct cv_library *find_cover(struct binding *binding, const struct cv_import *import)
{
	cv_vec_each(each, &binding->process->opaque) {
		struct cv_library *library = *each;

		binding->process->world->steps++;
		if (library != binding->library && cv_catalog_may_define(library->row, import->name))
			return library;
	}
	return NULL;
}

static struct cv_library *bind_unversioned(struct binding *binding, const struct cv_import *import)
{
	struct cv_process *process = binding->process;
	const struct cv_symbol_history *history = cv_symbols_of_import(binding->library->host, import);
	struct cv_name *name = history ? cv_world_name(process->world, history->library) : NULL;
	struct cv_library *provider = name ? provider_of(process, name) : NULL;
	bool is_hosted = process->root->binary->host.type != CV_HOST_PROGRAM;

	if (provider && cv_library_is_opaque(provider))
		return bind_by_table(binding, import, name, provider);
	if (provider)
		return find_definer(binding, import) ?: report(binding, import, name, NULL);

	/* Nothing is known to load this root, so whatever does may well supply the symbol, as to a plug-in. */
	if (is_hosted && (process->kind <= CV_ROOT_PLAIN || cv_host_program_supplies(import->name)))
		return &settled;
	return find_cover(binding, import) ?: find_definer(binding, import) ?: report(binding, import, NULL, NULL);
}

static bool is_present(const struct cv_process *process, const struct cv_library *definer)
{
	return definer == &settled || (definer && definer->process == process->serial);
}

/* An import stays bound for as long as its definer is loaded too, so most processes only look at a short list. */
static bool is_still_bound(struct cv_process *process, const struct cv_library *library)
{
	process->world->steps += library->uses.count;
	cv_vec_each(definer, &library->uses) {
		if (!is_present(process, *definer))
			return false;
	}
	return library->is_bound;
}

static void bind_imports(struct binding *binding)
{
	struct cv_process *process = binding->process;
	struct cv_library *library = binding->library;

	binding->pass = ++process->outcome->serial;
	if (!library->definers)
		library->definers = cv_arena_alloc(process->world->arena, library->host->imports.count, sizeof(void *));
	library->uses.count = 0;
	process->world->steps += library->host->imports.count;
	for (size_t i = 0; i < library->host->imports.count && cv_process_goes_on(process); i++) {
		const struct cv_import *import = &library->host->imports.items[i];
		struct cv_library *definer = import->weak ? &settled : library->definers[i];

		if (!is_present(process, definer))
			definer = import->version && import->library && !binding->process->is_musl ?
					  bind_versioned(binding, import) :
					  bind_unversioned(binding, import);
		library->definers[i] = definer;
		if (definer != &settled && definer->listed_for != binding->pass) {
			definer->listed_for = binding->pass;
			cv_vec_push(process->world->arena, &library->uses, definer);
		}
	}
	library->is_bound = cv_process_goes_on(process);
}

void cv_bind(struct cv_process *process, size_t index)
{
	struct cv_library *library = process->members.items[index].library;
	struct binding binding = { .process = process, .index = index, .library = library };

	for (size_t i = 0; i < library->host->needs.count && !process->is_musl; i++)
		check_versions(&binding, &library->host->needs.items[i], &library->needs[i]);
	if (!is_still_bound(process, library))
		bind_imports(&binding);
}
