#include "rules/checks/checks.h"
#include "rules/checks/gpu_words.h"
#include "rules/data/cuda_errors.h"

static void report_gap(struct cv_check *check, const struct cv_judgement *judgement, bool excused)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const struct cv_judged_unit *first = NULL;
	struct cv_arena *arena = check->arena;
	cv_units units = { 0 };

	cv_vec_each(judged, &judgement->units) {
		if (judged->choice.outcome != CV_FAILS_NO_CODE || cv_judgement_excuses(judgement, judged) != excused)
			continue;
		first = first ?: judged;
		cv_vec_push(&scratch, &units, judged->unit);
	}
	if (!first)
		return;

	const char *why = !excused	    ? cv_wording_takes(arena, check->target, judgement->gpu) :
			  judgement->nvidia ? "NVIDIA's libraries choose their kernels by GPU" :
					      "code with 'a' or 'f' targets is meant for particular GPUs";
	struct cv_finding *finding =
		cv_check_report(check, excused ? CV_NOTE : CV_WARNING, judgement->file, "%s %s only %s; %s",
				cv_wording_share(arena, judgement, units.count), units.count == 1 ? "has" : "have",
				cv_wording_code(arena, &units), why);

	finding->subject = excused ? "specialised" : NULL;
	finding->predicts = cv_choice_error(&first->choice, first->unit, judgement->gpu);
	finding->fix = "nothing, unless those kernels are launched on this GPU";
	if (!excused)
		finding->fix = cv_arena_printf(arena, "for those source files too, %s",
					       cv_wording_add(arena, judgement, check->target, CV_CODE_SASS,
							      (struct cv_arch){ judgement->gpu.sm, 0 }));
	cv_wording_kernels(finding, arena, judgement, &units);
}

static void report_ptx_gap(struct cv_check *check, const struct cv_judgement *judgement)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_arch arch = { check->target->sm, check->target->ptx_suffix };
	cv_units units = { 0 };

	cv_vec_each(judged, &judgement->units) {
		if (judged->lacks_ptx && !judged->specialised)
			cv_vec_push(&scratch, &units, judged->unit);
	}
	if (!units.count)
		return;

	const char *name = cv_arch_name(check->arena, arch, CV_CODE_PTX);
	struct cv_finding *finding =
		cv_check_report(check, CV_WARNING, judgement->file, "%s, which the target demands, is missing from %s",
				name, cv_wording_share(check->arena, judgement, units.count));

	finding->subject = name;
	finding->predicts = CV_CUDA_ERROR_209;
	finding->fix = cv_wording_add(check->arena, judgement, check->target, CV_CODE_PTX, arch);
	cv_wording_kernels(finding, check->arena, judgement, &units);
}

static void check_partial_coverage(struct cv_check *check)
{
	cv_vec_each(judgement, &check->survey->judgements) {
		if ((*judgement)->outcome != CV_FAILS_NO_CODE) {
			report_gap(check, *judgement, false);
			report_gap(check, *judgement, true);
		}
		if (!(*judgement)->lacks_ptx)
			report_ptx_gap(check, *judgement);
	}
}

const struct cv_rule cv_rule_partial_coverage = {
	.id = "partial-coverage",
	.summary = "some kernels of a file have no code for the GPU",
	.explanation =
		"The driver chooses code for each fatbin, which is one source file, on its own. The file loads and the "
		"other kernels run, but launching one of those listed fails. A forgotten SM and kernels that are meant for "
		"other GPUs look the same on disk, so this is a warning, which --strict turns into a failure. It is a note "
		"for fatbins with 'a' or 'f' code, and in NVIDIA's libraries, which choose their kernels by GPU. Build "
		"those source files for the GPU too, or waive the finding if they are never launched on it.",
	.symptom = CV_CUDA_ERROR_209,
	.run = check_partial_coverage,
};
