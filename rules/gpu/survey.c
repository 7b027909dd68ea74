#include "rules/gpu/survey.h"

#include "formats/base/path.h"

struct cv_gpu cv_survey_gpu(const struct cv_target *target, const struct cv_loading *loading,
			    const struct cv_file *file)
{
	struct cv_gpu gpu = cv_gpu_of_target(target);

	if (!loading || !cv_version_known(gpu.cuda))
		return gpu;

	struct cv_version compat = cv_loading_compat_level(loading, file);

	if (cv_version_known(compat))
		return (struct cv_gpu){ .sm = gpu.sm, .cuda = cv_version_cut(compat, 2), .cubin_rule = gpu.cubin_rule };
	return gpu;
}

static void drop_foreign(struct cv_survey *survey, const struct cv_bundle *bundle, const struct cv_target *target)
{
	bool has_suitable = bundle->root != NULL;

	cv_vec_each(file, &bundle->files)
		has_suitable |= survey->by_file[(*file)->index] && (*file)->binary->host.type != CV_HOST_NONE &&
				cv_bundle_suits(*file, target);
	cv_vec_each(file, &bundle->files) {
		if (has_suitable && !cv_bundle_suits(*file, target))
			survey->by_file[(*file)->index] = NULL;
	}
}

/* Modules stand in for each other within a package; without one, within an input or a directory of an image. */
static const char *module_key(struct cv_arena *arena, const struct cv_file *file)
{
	if (!file->package && cv_bundle_root_of(file))
		return cv_path_directory(arena, file->path);
	return cv_arena_printf(arena, "%p", (const void *)file->package ?: file->volume->input);
}

/* A module with "a" or "f" code is optional where a more general module of the same package serves the GPU. */
static void find_stand_ins(struct cv_survey *survey, struct cv_arena *arena)
{
	struct cv_map widest = { 0 };

	cv_vec_each(item, &survey->judgements) {
		const struct cv_judgement *module = *item;

		if (module->outcome > CV_RUNS_BY_JIT || module->lacks_ptx ||
		    module->file->binary->host.type != CV_HOST_LIBRARY || (module->nvidia && !module->file->package))
			continue;

		const char *key = cv_arena_printf(arena, "%d%s", module->nvidia, module_key(arena, module->file));
		const struct cv_judgement *other = cv_map_get(&widest, key);

		if (!other || module->majors > other->majors)
			cv_map_put(&widest, arena, key, module);
	}
	cv_vec_each(item, &survey->judgements) {
		struct cv_judgement *module = *item;

		if ((module->outcome != CV_FAILS_NO_CODE && !module->lacks_ptx) || !module->specialised)
			continue;

		const struct cv_judgement *other = cv_map_get(
			&widest, cv_arena_printf(arena, "%d%s", module->nvidia, module_key(arena, module->file)));

		if (other && other->majors > module->majors)
			module->stand_in = other->file;
	}
}

/* A library for one feature need not run where other code does; on its own, it is what is being asked about. */
static void excuse_features(struct cv_survey *survey)
{
	const struct cv_file *running = NULL;

	cv_vec_each(judgement, &survey->judgements) {
		if (!running && !(*judgement)->feature && (*judgement)->outcome <= CV_RUNS_BY_JIT)
			running = (*judgement)->file;
	}
	cv_vec_each(judgement, &survey->judgements) {
		if (running && (*judgement)->feature) {
			(*judgement)->stand_in = running;
			(*judgement)->last_hope = false;
		}
	}
}

/* What is loaded comes first, then what is nearest to running, then the larger. */
static bool stands_better(const struct cv_judgement *a, const struct cv_judgement *b, const struct cv_loading *loading)
{
	int order =
		loading ? CV_COMPARE(cv_loading_reaches(loading, a->file), cv_loading_reaches(loading, b->file)) : 0;

	return (order ?: CV_COMPARE(b->outcome, a->outcome) ?: CV_COMPARE(a->units.count, b->units.count)) > 0;
}

static void find_last_hope(struct cv_survey *survey, const struct cv_bundle *bundle, const struct cv_loading *loading)
{
	struct cv_judgement *best = NULL;

	cv_vec_each(file, &bundle->files) {
		struct cv_judgement *judgement = survey->by_file[(*file)->index];

		if (!judgement || cv_bundle_is_test_data(*file))
			continue;
		if (judgement->outcome <= CV_UNDECIDED && !judgement->lacks_ptx)
			return;
		if (!best || stands_better(judgement, best, loading))
			best = judgement;
	}
	if (best)
		best->last_hope = true;
}

static bool has_ptx(const struct cv_unit *unit, struct cv_arch arch)
{
	cv_vec_each(entry, &unit->entries) {
		if (entry->kind == CV_CODE_PTX && cv_arch_compare(entry->arch, arch) == 0)
			return true;
	}
	return false;
}

/* A device link leaves the PTX with its members; and bare modules are alternatives, so one will do for all. */
static void find_missing_ptx(struct cv_judgement *judgement, struct cv_arch arch)
{
	size_t members = 0;
	size_t members_with_ptx = 0;
	bool bare_ptx = false;

	cv_vec_each(unit, &judgement->file->binary->units) {
		members += cv_unit_is_member(unit);
		members_with_ptx += cv_unit_is_member(unit) && has_ptx(unit, arch);
		bare_ptx |= unit->form == CV_FORM_PTX && has_ptx(unit, arch);
	}
	judgement->lacks_ptx = true;
	cv_vec_each(judged, &judgement->units) {
		const struct cv_unit *unit = judged->unit;

		if (unit->form != CV_FORM_FATBIN)
			judged->lacks_ptx = !bare_ptx;
		else
			judged->lacks_ptx = !has_ptx(unit, arch) &&
					    !(unit->device_linked && members && members == members_with_ptx);
		judgement->lacks_ptx &= judged->lacks_ptx || !judged->widest;
	}
}

struct cv_survey cv_survey_of(struct cv_arena *arena, const struct cv_inventory *inventory,
			      const struct cv_target *target, const struct cv_loading *loading)
{
	struct cv_survey survey = { .bundles = cv_bundles_of(arena, inventory) };

	survey.by_file = cv_arena_alloc(arena, inventory->files.count, CV_VEC_ITEM_SIZE(&survey.judgements));
	cv_vec_each(item, &inventory->files) {
		const struct cv_file *file = *item;

		if (!file->binary->units.count ||
		    !(cv_file_is_subject(file) || (loading && cv_loading_reaches(loading, file))))
			continue;

		struct cv_judgement *judgement = cv_arena_new(arena, struct cv_judgement);

		*judgement = cv_judgement_of(arena, file, cv_survey_gpu(target, loading, file));
		if (target->needs_ptx && !judgement->nvidia && cv_file_is_subject(file))
			find_missing_ptx(judgement, (struct cv_arch){ target->sm, target->ptx_suffix });
		survey.by_file[file->index] = judgement->units.count ? judgement : NULL;
	}
	cv_vec_each(bundle, &survey.bundles) {
		drop_foreign(&survey, *bundle, target);
		find_last_hope(&survey, *bundle, loading);
	}
	for (size_t i = 0; i < inventory->files.count; i++) {
		if (survey.by_file[i])
			cv_vec_push(arena, &survey.judgements, survey.by_file[i]);
	}
	find_stand_ins(&survey, arena);
	excuse_features(&survey);
	return survey;
}

struct cv_finding *cv_survey_report(struct cv_check *check, enum cv_severity severity,
				    const struct cv_judgement *judgement, const char *message)
{
	struct cv_finding *finding = cv_check_report(check, severity, judgement->file, "%s", message);

	if (judgement->last_hope) {
		finding->severity = severity;
	} else if (judgement->nvidia && judgement->file->binary->host.type == CV_HOST_OBJECT) {
		finding->severity = CV_NOTE; /* One member of a library that chooses among them by GPU. */
	} else if (judgement->feature && judgement->stand_in && severity == CV_ERROR) {
		finding->severity = CV_WARNING;
		cv_vec_push(check->arena, &finding->details,
			    "likely unused: this library serves one feature, and its kernels run only for that");
	}
	return finding;
}
