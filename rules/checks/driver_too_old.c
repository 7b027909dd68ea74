#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/gpu_words.h"
#include "rules/component/driver_need.h"
#include "rules/component/vendor.h"
#include "rules/data/cuda_errors.h"
#include "rules/model/start/requirement.h"

#define UNSATISFIED \
	"unsatisfied condition: %s, please update your driver to a newer version, or use an earlier cuda container"

static bool is_too_old(struct cv_gpu gpu, struct cv_version needed)
{
	return cv_version_known(gpu.cuda) && cv_version_compare(needed, gpu.cuda) > 0;
}

static const char *describe(struct cv_check *check, const char *reason, struct cv_version needed, struct cv_gpu gpu)
{
	return cv_arena_printf(check->arena, "%s, so it needs a driver for CUDA %s or later; %s", reason,
			       cv_version_text(check->arena, needed),
			       cv_wording_driver(check->arena, check->target, gpu.cuda));
}

static void complete(struct cv_check *check, struct cv_finding *finding, const char *what,
		     const struct cv_driver_need *need, const char *otherwise)
{
	finding->subject =
		cv_arena_printf(check->arena, "%s of CUDA %s", what, cv_version_text(check->arena, need->cuda));
	finding->predicts = need->predicts;
	finding->fix = cv_wording_update(check->arena, check->target, need->cuda, otherwise);
	finding->undecided = check->target->cuda_at_least;
}

static const char *older_build(struct cv_arena *arena, const struct cv_driver_need *need, struct cv_gpu gpu)
{
	struct cv_version level = cv_driver_need_level(gpu.cuda);
	const char *toolkit = cv_version_text(arena, cv_version_cut(level, level.part[1] ? 2 : 1));

	if (need->library)
		return cv_arena_printf(arena, "install %s for CUDA %s", need->library, toolkit);
	return cv_arena_printf(arena, "use a build for CUDA %s", toolkit);
}

static void check_zstd(struct cv_check *check, const struct cv_judgement *judgement)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	cv_units units = cv_wording_select(&scratch, judgement, CV_FAILS_ON_ZSTD);
	struct cv_driver_need need = { .cuda = CV_ZSTD_LEVEL, .predicts = CV_CUDA_ERROR_200 };

	if (!units.count)
		return;

	struct cv_finding *finding =
		cv_survey_report(check, CV_ERROR, judgement,
				 describe(check, "has GPU code compressed with zstd", need.cuda, judgement->gpu));

	complete(check, finding, "zstd", &need,
		 judgement->nvidia ? "install an older release of this library" :
				     "build with nvcc --compress-mode=speed");
	cv_wording_kernels(finding, check->arena, judgement, &units);
}

static bool loads_driver(const struct cv_host *host)
{
	cv_vec_each(need, &host->needs) {
		if (cv_text_starts(need->soname, "libcuda.so"))
			return true;
	}
	return cv_strings_contain(&host->may_load, "libcuda.so.1");
}

/* A driver refuses cubins of a later major. That is certain to matter where no runtime stands between the two. */
static void check_cubins(struct cv_check *check, const struct cv_judgement *judgement, bool has_runtime)
{
	struct cv_version oldest = { 0 };

	cv_vec_each(judged, &judgement->units) {
		if (judged->choice.outcome != CV_RUNS_NATIVE || !judged->choice.entry ||
		    judged->choice.entry->kind != CV_CODE_SASS)
			continue;

		struct cv_version toolkit = cv_entry_toolkit(judged->unit, judged->choice.entry);

		if (!cv_version_known(oldest) || cv_version_compare(toolkit, oldest) < 0)
			oldest = toolkit;
	}

	struct cv_driver_need need = { .cuda = cv_driver_need_level(oldest), .predicts = CV_CUDA_ERROR_200 };

	if (!is_too_old(judgement->gpu, need.cuda))
		return;
	need.reason = cv_arena_printf(check->arena, "has cubins from CUDA %s", cv_version_text(check->arena, oldest));

	bool certain = !has_runtime && loads_driver(&judgement->file->binary->host);
	struct cv_finding *finding = cv_survey_report(check, certain ? CV_ERROR : CV_WARNING, judgement,
						      describe(check, need.reason, need.cuda, judgement->gpu));

	complete(check, finding, "cubins", &need, older_build(check->arena, &need, judgement->gpu));
}

static void check_file(struct cv_check *check, const struct cv_file *file, const struct cv_map *needed)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_arena *arena = check->arena;
	const struct cv_judgement *judgement = check->survey->by_file[file->index];
	struct cv_gpu gpu = cv_survey_gpu(check->target, check->loading, file);
	struct cv_driver_need runtime = cv_driver_need_of_runtime(&scratch, check->inventory, file);
	struct cv_driver_need calls = cv_driver_need_of_calls(&scratch, file);
	/* The shared runtime is blamed on whoever needs it, since that is what must be rebuilt. */
	bool is_needed_runtime = cv_text_starts(cv_vendor_soname(&scratch, file), "libcudart.so") &&
				 cv_map_get(needed, file->binary->host.soname ?: "");

	if (is_too_old(gpu, runtime.cuda) && !is_needed_runtime) {
		const char *message = describe(check, runtime.reason, runtime.cuda, gpu);

		complete(check,
			 judgement ? cv_survey_report(check, CV_ERROR, judgement, message) :
				     cv_check_report(check, CV_ERROR, file, "%s", message),
			 "runtime", &runtime, older_build(arena, &runtime, gpu));
	} else if (judgement) {
		check_cubins(check, judgement, cv_version_known(runtime.cuda));
	}
	if (is_too_old(gpu, calls.cuda)) {
		calls.predicts = cv_arena_string(arena, calls.predicts);
		complete(check,
			 cv_check_report(check, CV_ERROR, file, "%s", describe(check, calls.reason, calls.cuda, gpu)),
			 "call", &calls, "look the function up with cuGetProcAddress instead of linking to it");
	}
	if (judgement)
		check_zstd(check, judgement);
}

static void check_requirement(struct cv_check *check, const struct cv_volume *volume,
			      const struct cv_requirement *requirement)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_arena *arena = check->arena;
	const char *test = NULL;
	enum cv_requirement_answer answer =
		cv_requirement_test(&scratch, requirement->expression, check->target, &test);

	if (answer == CV_REQUIREMENT_HOLDS)
		return;

	struct cv_version level = cv_version_parse(cv_text_after(test, "cuda>="));
	const char *otherwise = "start from an older CUDA base image; NVIDIA_DISABLE_REQUIRE=1 skips this test alone";
	struct cv_finding *finding =
		cv_check_report(check, CV_ERROR, NULL, "the image demands %s through %s; the target is %s", test,
				requirement->variable, cv_target_summary(check->target, arena));

	finding->path = volume->path;
	finding->subject = cv_arena_printf(arena, "%s %s", requirement->variable, test);
	finding->predicts = cv_arena_printf(arena, UNSATISFIED, test);
	finding->fix = cv_version_known(level) ? cv_wording_update(arena, check->target, level, otherwise) : otherwise;
	finding->undecided = answer == CV_REQUIREMENT_MALFORMED || (check->target->cuda_at_least && level.count);
	if (answer == CV_REQUIREMENT_MALFORMED) {
		finding->message = cv_arena_printf(arena, "cannot read '%s' in %s", test, requirement->variable);
		finding->predicts = NULL;
		finding->fix = "write tests such as cuda>=12.2 or brand=tesla, joined by commas (and) or spaces (or)";
	}
}

/* Such a pair is refused by name, but --sm with --driver and target files can make one. */
static void check_pair(struct cv_check *check)
{
	const struct cv_architecture *architecture = cv_facts_architecture(check->target->sm);
	struct cv_gpu gpu = cv_gpu_of_target(check->target);

	if (!architecture || !is_too_old(gpu, architecture->first_level))
		return;

	struct cv_driver_need need = { .cuda = architecture->first_level, .predicts = CV_CUDA_ERROR_100 };
	const char *reason = cv_arena_printf(check->arena, "the target's GPU is sm_%u", gpu.sm);
	struct cv_finding *finding =
		cv_check_report(check, CV_ERROR, NULL, "%s", describe(check, reason, need.cuda, gpu));

	finding->path = check->inventory->inputs.items[0]->path;
	complete(check, finding, "GPU", &need, "check this GPU on its own, with a driver that it can have");
}

static void check_driver(struct cv_check *check)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	CV_VEC(const struct cv_file *) files = { 0 };
	struct cv_map needed = { 0 };

	if (!check->target->name)
		return;
	check_pair(check);
	cv_vec_each(volume, &check->inventory->volumes) {
		if (!(*volume)->image || (*volume)->parent || (*volume)->input->role != CV_ROLE_SUBJECT)
			continue;

		cv_requirements requirements =
			cv_requirements_of(&scratch, (*volume)->image, &check->settings->load.env);

		cv_vec_each(requirement, &requirements)
			check_requirement(check, *volume, requirement);
	}
	if (!cv_version_known(check->target->cuda))
		return;
	cv_vec_each(file, &check->inventory->files) {
		bool judged = check->survey->by_file[(*file)->index] || cv_bundle_suits(*file, check->target);

		if (!judged || !cv_check_concerns(check, *file))
			continue;
		cv_vec_push(&scratch, &files, *file);
		for (size_t i = 0; cv_loading_reaches(check->loading, *file) && i < (*file)->binary->host.needs.count;
		     i++)
			cv_map_put(&needed, &scratch, (*file)->binary->host.needs.items[i].soname, *file);
	}
	cv_vec_each(file, &files)
		check_file(check, *file, &needed);
}

const struct cv_rule cv_rule_driver_too_old = {
	.id = "driver-too-old",
	.summary = "the runtime, the fatbins, a driver call or the image needs a newer driver",
	.explanation =
		"From CUDA 11 on, a runtime needs a driver of its own major; before that, of its own release. This fires "
		"for a file that needs, holds or is a newer runtime or one of NVIDIA's libraries built for one; for cubins "
		"from a newer major; for zstd fatbins below CUDA 12.4; for a call to a driver function that came later; "
		"for an image whose NVIDIA_REQUIRE_CUDA does not hold; and for a driver older than the GPU. CUDA levels are "
		"compared, never driver numbers, and a compat package that gets loaded raises the level. It is an error, "
		"but for cubins only in a file that loads the driver itself, and otherwise a warning. Update the driver, or "
		"use a build for the driver's CUDA.",
	.symptom = CV_CUDA_ERROR_35,
	.run = check_driver,
};
