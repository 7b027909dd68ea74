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

		if (module->outcome > CV_RUNS_BY_JIT || module->file->binary->host.type != CV_HOST_LIBRARY ||
		    (module->nvidia && !module->file->package))
			continue;

		const char *key = cv_arena_printf(arena, "%d%s", module->nvidia, module_key(arena, module->file));
		const struct cv_judgement *other = cv_map_get(&widest, key);

		if (!other || module->majors > other->majors)
			cv_map_put(&widest, arena, key, module);
	}
	cv_vec_each(item, &survey->judgements) {
		struct cv_judgement *module = *item;

		if (module->outcome != CV_FAILS_NO_CODE || !module->specialised)
			continue;

		const struct cv_judgement *other = cv_map_get(
			&widest, cv_arena_printf(arena, "%d%s", module->nvidia, module_key(arena, module->file)));

		if (other && other->majors > module->majors)
			module->stand_in = other->file;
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
		survey.by_file[file->index] = judgement->units.count ? judgement : NULL;
	}
	cv_vec_each(bundle, &survey.bundles)
		drop_foreign(&survey, *bundle, target);
	for (size_t i = 0; i < inventory->files.count; i++) {
		if (survey.by_file[i])
			cv_vec_push(arena, &survey.judgements, survey.by_file[i]);
	}
	find_stand_ins(&survey, arena);
	return survey;
}

const struct cv_judgement *cv_survey_unserved(const struct cv_survey *survey, const struct cv_bundle *bundle)
{
	const struct cv_judgement *largest = NULL;

	cv_vec_each(file, &bundle->files) {
		const struct cv_judgement *judgement = survey->by_file[(*file)->index];

		if (judgement && judgement->outcome <= CV_UNDECIDED)
			return NULL;
		if (judgement && (!largest || judgement->outcome < largest->outcome ||
				  (judgement->outcome == largest->outcome && judgement->units.count > largest->units.count)))
			largest = judgement;
	}
	return largest;
}
