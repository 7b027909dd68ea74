#include "rules/checks/checks.h"
#include "rules/checks/gpu_words.h"
#include "rules/data/cuda_errors.h"

static const struct cv_judged_unit *newest_ptx(const struct cv_judgement *judgement)
{
	const struct cv_judged_unit *newest = NULL;

	cv_vec_each(judged, &judgement->units) {
		if (judged->choice.outcome == CV_FAILS_ON_ISA &&
		    (!newest || cv_version_compare(judged->choice.entry->isa, newest->choice.entry->isa) > 0))
			newest = judged;
	}
	return newest;
}

static const char *advise(struct cv_check *check, const struct cv_judgement *judgement,
			  const struct cv_judged_unit *judged)
{
	const struct cv_cuda_release *release = cv_facts_release_of_isa(judged->choice.entry->isa);
	struct cv_arena *arena = check->arena;
	const char *fix =
		cv_arena_printf(arena, "%s CUDA %s or older", judgement->nvidia ? "use its release for" : "build with",
				cv_version_text(arena, judgement->gpu.cuda));

	if (judgement->gpu.sm && !judgement->nvidia && judged->unit->form == CV_FORM_FATBIN)
		fix = cv_arena_printf(arena, "%s, or %s", fix,
				      cv_wording_add(arena, judgement, check->target, CV_CODE_SASS,
						     (struct cv_arch){ judgement->gpu.sm, 0 }));
	return release ? cv_wording_update(arena, check->target, release->cuda, fix) : fix;
}

static void report(struct cv_check *check, const struct cv_judgement *judgement, const struct cv_judged_unit *judged)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_arena *arena = check->arena;
	const struct cv_entry *entry = judged->choice.entry;
	const struct cv_cuda_release *release = cv_facts_release_of_isa(entry->isa);
	cv_units units = cv_wording_select(&scratch, judgement, CV_FAILS_ON_ISA);
	const char *isa = cv_version_text(arena, entry->isa);
	const char *where = units.count == judgement->units.count ?
				    "" :
				    cv_arena_printf(arena, " in %s", cv_wording_share(arena, judgement, units.count));
	const char *message = cv_arena_printf(
		arena, "has only %s for this GPU%s, as PTX ISA %s (CUDA %s); %s, which compiles up to ISA %s",
		cv_arch_name(arena, entry->arch, CV_CODE_PTX), where, isa,
		release ? cv_version_text(arena, release->cuda) : "newer than cuvet's tables",
		cv_wording_driver(arena, check->target, judgement->gpu.cuda),
		cv_version_text(arena, cv_gpu_ptx_isa(judgement->gpu)));
	struct cv_finding *finding =
		cv_survey_report(check, cv_judgement_spares_ptx(judgement) ? CV_NOTE : CV_ERROR, judgement, message);

	finding->subject = cv_arena_printf(arena, "PTX ISA %s", isa);
	finding->predicts = cv_choice_error(&judged->choice, judged->unit, judgement->gpu);
	finding->fix = advise(check, judgement, judged);
	cv_wording_kernels(finding, arena, judgement, &units);
}

static void check_ptx_versions(struct cv_check *check)
{
	cv_vec_each(judgement, &check->survey->judgements) {
		const struct cv_judged_unit *judged = newest_ptx(*judgement);

		/* Whoever replaces NVIDIA's library with one for the GPU gets other PTX too. */
		if (judged && !((*judgement)->nvidia && (*judgement)->outcome == CV_FAILS_NO_CODE))
			report(check, *judgement, judged);
	}
}

const struct cv_rule cv_rule_ptx_too_new = {
	.id = "ptx-too-new",
	.summary = "the PTX that the driver would compile is newer than the driver",
	.explanation =
		"With no cubin for the GPU, the driver takes the PTX with the highest target that fits, and only that one. "
		"It must know that PTX's ISA version, which rises with almost every CUDA release: minor-version "
		"compatibility does not cover PTX. Drivers before CUDA 11.1 say 'a PTX JIT compilation failed' instead. It "
		"is an error, but a note in one of NVIDIA's libraries that has cubins for the GPU. Add a cubin for the GPU, "
		"build with a toolkit no newer than the driver, or update the driver.",
	.symptom = CV_CUDA_ERROR_222,
	.run = check_ptx_versions,
};
