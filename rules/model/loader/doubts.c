#include "rules/model/loader/doubts.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "rules/component/libcuda.h"
#include "rules/component/vendor.h"
#include "rules/data/software.h"
#include "rules/model/loader/bind.h"
#include "rules/model/loader/supply.h"
#include "rules/model/start/start.h"

/* So that many files with one symbol, or one name, cost no more than a few. */
#define MOST_DEFINERS 16
#define MOST_COPIES 64

/* How the modules of one bundle fare. */
struct module_state {
	bool has_gpu_module;
	bool gpu_module_loads;
	bool any_module_loads;
};

struct review {
	struct cv_arena *scratch;
	struct cv_model *model;
	const struct cv_totals *totals;
	const struct cv_layout *layout;
	const enum cv_root_kind *kinds;
	struct module_state *modules;	     /* by bundle index */
	struct cv_map definers;		     /* of cv_files, by missing symbol */
	struct cv_load_fault **last_folding; /* by file index */
	bool has_gaps;			     /* a layer or a directory could not be read */
};

static const struct cv_bundle *bundle_of(const struct review *review, const struct cv_file *file)
{
	return review->model->bundles.of_file[file->index];
}

static void tally_modules(struct review *review)
{
	review->modules = cv_arena_alloc(review->scratch, review->model->bundles.count, sizeof(*review->modules));
	cv_vec_each(file, &review->layout->inventory->files) {
		const struct cv_file_state *module = &review->totals->files[(*file)->index];
		struct module_state *state = &review->modules[bundle_of(review, *file)->index];
		enum cv_root_kind kind = review->kinds[(*file)->index];

		if (kind != CV_ROOT_MODULE && (!kind || !cv_host_is_module(&(*file)->binary->host)))
			continue;
		state->has_gpu_module |= module->uses_gpu;
		state->gpu_module_loads |= module->uses_gpu && !module->lacks_library;
		state->any_module_loads |= !module->lacks_library;
	}
}

static bool is_of_dependency(struct review *review, const struct cv_load_fault *fault, const struct cv_file *file)
{
	const cv_dependencies *requirements = cv_supply_dependencies(fault->world, file);
	const char *text = fault->name->text;
	const char *stem =
		cv_dependency_name(review->scratch, cv_arena_copy(review->scratch, text, cv_soname_stem(text)));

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

static bool stops_a_bundle(struct review *review, const struct cv_load_fault *fault)
{
	const struct module_state *previous = NULL;

	/* What auditwheel has renamed came with the package, and was never left to the user. */
	if (fault->stops_modules.count && cv_soname_original(review->scratch, fault->name->text) != fault->name->text)
		return true;
	cv_vec_each(module, &fault->stops_modules) {
		const struct module_state *state = &review->modules[bundle_of(review, *module)->index];

		if (state == previous)
			continue;
		previous = state;
		if (!(state->has_gpu_module ? state->gpu_module_loads : state->any_module_loads) ||
		    is_of_dependency(review, fault, *module))
			return true;
	}
	return fault->stops_modules.count && is_of_dependency(review, fault, fault->head.file);
}

/* Whether the two share a directory that is some application's own. */
static bool are_of_one_application(struct cv_arena *arena, const char *a, const char *b)
{
	CV_PATTERN(common_ground, "^(|opt|(usr(/local)?/?)?(lib(64|exec)?(/\\w+-linux-\\w+)?|share)?)$");
	size_t length = cv_text_common_start(a, b);

	return !cv_pattern_test(&common_ground, cv_path_directory(arena, cv_arena_copy(arena, a, length)));
}

/* Applications that come with their own libraries are started by a script that sets the search path. */
static bool has_launcher(struct review *review, const struct cv_load_fault *fault)
{
	const cv_copies *copies = cv_layout_copies(review->layout, fault->name->text);

	for (size_t i = 0; i < copies->count && i < MOST_COPIES; i++) {
		const struct cv_copy *copy = copies->items[i];
		const struct cv_file *file = copy->target ? copy->target->file : NULL;

		if (file && copy->volume == fault->head.file->volume &&
		    cv_hosts_match(&file->binary->host, &fault->head.file->binary->host) &&
		    are_of_one_application(review->scratch, copy->node->name, fault->head.file->name))
			return true;
	}
	return false;
}

/* Whether @name joins the last such fault of the same file, which it does given the same doubt and other file. */
static bool fold(struct review *review, struct cv_load_fault *fault, const char *name)
{
	struct cv_load_fault **last = &review->last_folding[fault->head.file->index];
	bool is_alike = *last && (*last)->head.doubt == fault->head.doubt && (*last)->other == fault->other;

	if (is_alike)
		cv_vec_push(review->model->arena, &(*last)->likewise, name);
	else
		*last = fault;
	return is_alike;
}

static enum cv_doubt doubt_of_library(struct review *review, const struct cv_load_fault *fault)
{
	const struct cv_file *file = fault->head.file;

	if (fault->head.doubt == CV_DOUBT_IDLE_PROCESS && !fault->pick.way && !fault->head.launch &&
	    has_launcher(review, fault))
		return CV_DOUBT_LAUNCHER;
	if (fault->part && fault->head.doubt)
		return fault->head.doubt;
	if (!fault->part && !fault->stops_entry && !stops_a_bundle(review, fault)) {
		if (fault->by_dlopen && !fault->stops_kernels && !fault->stops_modules.count)
			return CV_DOUBT_DLOPEN;
		if (!fault->stops_kernels)
			return fault->head.doubt ?: CV_DOUBT_OTHER_MODULES;
		if (fault->name->state->found_for)
			return CV_DOUBT_LOADED_BEFORE;
		if (cv_vendor_owns_row(fault->name->row) && cv_dependency_on_cuda_is_optional(cv_file_package(file)))
			return CV_DOUBT_OPTIONAL_CUDA;
	}
	if (fault->pick.way)
		return CV_DOUBT_NONE;
	if (cv_vendor_owns_row(fault->name->row) && !cv_target_is_tegra(fault->world->target) &&
	    cv_supply_dependency(fault->world, file, fault->name) == CV_DEPENDENCY_UNLIKELY)
		return CV_DOUBT_DEPENDENCY;
	return review->has_gaps && fault->world->root ? CV_DOUBT_UNREAD_PART : CV_DOUBT_NONE;
}

/* One pass over each file, through its exports or through the missing symbols, whichever is shorter. */
static void find_definers(struct review *review)
{
	cv_strings wanted = { 0 };

	cv_vec_each(head, &review->model->faults) {
		const char *name = (*head)->kind == CV_FAULT_SYMBOL ? cv_load_fault_of(*head)->import->name : NULL;

		if (name && !cv_map_get(&review->definers, name)) {
			cv_map_put(&review->definers, review->scratch, name, cv_arena_new(review->scratch, cv_files));
			cv_vec_push(review->scratch, &wanted, name);
		}
	}
	cv_vec_each(file, &review->layout->inventory->files) {
		const cv_exports *exports = &(*file)->binary->host.exports;
		size_t count = (*file)->volume->parent ? 0 : CV_MIN(wanted.count, exports->count);

		for (size_t i = 0; i < count; i++) {
			const char *name = count == wanted.count ? wanted.items[i] : exports->items[i].name;
			cv_files *definers = cv_map_get(&review->definers, name);

			if (definers && definers->count < MOST_DEFINERS && cv_exports_find(exports, name))
				cv_vec_push(review->scratch, definers, *file);
		}
	}
}

/* Whether @file is another copy of a library that @fault's file asks for by name. */
static bool is_rival_copy(const struct cv_load_fault *fault, const struct cv_file *file)
{
	const char *name = cv_soname_of(file);

	cv_vec_each(need, &fault->head.file->binary->host.needs) {
		if (strcmp(need->soname, name) == 0)
			return true;
	}
	return false;
}

/* Whether Python code may load another copy of the provider before the loader gets to the system's. */
static bool may_be_preloaded(const struct review *review, const struct cv_load_fault *fault, const struct cv_file *copy)
{
	const struct cv_site *site = fault->world->libraries[fault->head.file->index]->site;

	return fault->pick.way >= CV_WAY_CACHE && fault->pick.way <= CV_WAY_DEFAULT &&
	       cv_sites_are_shared(site, cv_layout_site(review->layout, copy->volume, copy->name));
}

/* A file that does not link to the framework whose C interface it uses waits for Python code to load that. */
static bool awaits_framework(const struct cv_load_fault *fault)
{
	const struct cv_framework *framework = cv_framework_of_c_symbol(fault->import->name);

	return framework && !cv_dependency_framework_need(&fault->head.file->binary->host, framework);
}

static void doubt_symbol(struct review *review, struct cv_load_fault *fault)
{
	const cv_files *definers = cv_map_get(&review->definers, fault->import->name);
	const struct cv_site *site = fault->world->libraries[fault->head.file->index]->site;

	if (site && awaits_framework(fault))
		cv_fault_doubt(&fault->head, CV_DOUBT_GLOBAL_SYMBOLS);
	cv_vec_each(each, definers) {
		const struct cv_file *file = *each;
		const struct cv_host *host = &file->binary->host;
		bool is_rival = fault->name || is_rival_copy(fault, file);

		if (file == fault->head.file || !cv_hosts_match(host, &fault->head.file->binary->host) ||
		    cv_file_is_stub(file) || !cv_volumes_coexist(file->volume, fault->head.file->volume) ||
		    !cv_host_defines(host, fault->import))
			continue;
		if (!fault->other || (is_rival_copy(fault, file) && !is_rival_copy(fault, fault->other)))
			fault->other = file;
		if (is_rival && may_be_preloaded(review, fault, file))
			cv_fault_doubt(&fault->head, CV_DOUBT_PRELOADED_COPY);
		if (is_rival)
			continue;
		if (cv_sites_are_shared(site, cv_layout_site(review->layout, file->volume, file->name)) ||
		    (cv_host_is_jni(&fault->root->binary->host) &&
		     bundle_of(review, file) == bundle_of(review, fault->head.file)))
			cv_fault_doubt(&fault->head, CV_DOUBT_GLOBAL_SYMBOLS);
		else if (review->kinds[fault->root->index] == CV_ROOT_KERNELS)
			cv_fault_doubt(&fault->head, CV_DOUBT_PLUG_IN);
	}
}

static void doubt_version(struct review *review, struct cv_load_fault *fault)
{
	const cv_copies *copies = cv_layout_copies(review->layout, fault->name->text);

	for (size_t i = 0; i < copies->count && i < MOST_COPIES; i++) {
		const struct cv_file *file = copies->items[i]->target ? copies->items[i]->target->file : NULL;
		bool has_all = file && cv_hosts_match(&file->binary->host, &fault->head.file->binary->host) &&
			       cv_volumes_coexist(file->volume, fault->head.file->volume) && !cv_file_is_stub(file);

		cv_vec_each(node, &fault->nodes)
			has_all = has_all && cv_strings_contain(&file->binary->host.version_definitions, *node);
		if (!has_all)
			continue;
		fault->other = fault->other ?: file;
		if (may_be_preloaded(review, fault, file) && !cv_catalog_in_kit(fault->name->row, "system"))
			cv_fault_doubt(&fault->head, CV_DOUBT_PRELOADED_COPY);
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

/* What a start script does unseen excuses only what it could cure. A search path cannot bring what the image lacks. */
static void doubt_by_start(struct review *review, struct cv_load_fault *fault)
{
	const struct cv_world *world = fault->world;
	bool has_better_copy = fault->other != NULL;

	if (!world->start || fault->is_interpreter)
		return;
	if (fault->head.kind == CV_FAULT_LIBRARY) {
		const cv_copies *copies = cv_layout_copies(review->layout, fault->name->text);

		for (size_t i = 0; i < copies->count && i < MOST_COPIES; i++) {
			const struct cv_copy *copy = copies->items[i];
			const struct cv_file *file = copy->target ? copy->target->file : NULL;

			has_better_copy |= file && !copy->by_soname && copy->volume == world->root &&
					   cv_hosts_match(&file->binary->host, &fault->head.file->binary->host);
		}
	}
	if (world->has_unknown_path && has_better_copy)
		cv_fault_doubt(&fault->head, CV_DOUBT_UNKNOWN_PATH);
	if (world->start->installs_libraries && fault->head.kind == CV_FAULT_LIBRARY)
		cv_fault_doubt(&fault->head, CV_DOUBT_INSTALLER);
}

/* Returns whether @fault stays one of its own. */
static bool review_fault(struct review *review, struct cv_load_fault *fault)
{
	struct cv_fault *head = &fault->head;

	if (head->kind == CV_FAULT_LIBRARY) {
		head->doubt = doubt_of_library(review, fault);
		head->witness = fault->name->state->found_for;
		return head->doubt != CV_DOUBT_LAUNCHER || !fold(review, fault, fault->name->text);
	}
	if (head->kind == CV_FAULT_SYMBOL) {
		doubt_symbol(review, fault);
		return head->doubt <= CV_DOUBT_IDLE_PROCESS || !fault->other ||
		       !fold(review, fault, fault->import->name);
	}
	if (head->kind == CV_FAULT_VERSION)
		doubt_version(review, fault);
	return true;
}

void cv_doubts_find(struct cv_totals *totals, const struct cv_layout *layout, const enum cv_root_kind *kinds)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct review review = {
		.scratch = &scratch, .model = totals->model, .totals = totals, .layout = layout, .kinds = kinds
	};
	cv_faults *faults = &totals->model->faults;
	size_t kept = 0;

	if (!faults->count)
		return;
	review.last_folding = cv_arena_alloc(&scratch, layout->inventory->files.count, sizeof(void *));
	review.has_gaps = has_gaps(layout->inventory);
	tally_modules(&review);
	find_definers(&review);
	cv_vec_each(fault, faults) {
		if (!review_fault(&review, (struct cv_load_fault *)*fault))
			continue;
		doubt_by_start(&review, (struct cv_load_fault *)*fault);
		faults->items[kept++] = *fault;
	}
	faults->count = kept;
}
