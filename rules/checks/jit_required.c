#include "rules/checks/checks.h"
#include "rules/checks/gpu_words.h"
#include "rules/data/cuda_errors.h"

static void report(struct cv_check *check, const struct cv_judgement *judgement)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	struct cv_arena *arena = check->arena;
	cv_units units = cv_wording_select(&scratch, judgement, CV_RUNS_BY_JIT);
	const struct cv_entry *entry = cv_judgement_first(judgement, CV_RUNS_BY_JIT)->choice.entry;
	bool forbidden = check->settings->no_jit && !cv_judgement_spares_ptx(judgement);
	const char *where = units.count == judgement->units.count ?
				    "" :
				    cv_arena_printf(arena, " in %s", cv_wording_share(arena, judgement, units.count));
	struct cv_finding *finding = cv_survey_report(
		check, forbidden ? CV_ERROR : CV_NOTE, judgement,
		cv_arena_printf(arena,
				"has no cubin for sm_%u%s, so the driver compiles its %s (PTX ISA %s) at first use",
				judgement->gpu.sm, where, cv_arch_name(arena, entry->arch, CV_CODE_PTX),
				cv_version_text(arena, entry->isa)));

	finding->predicts = forbidden ? "a slow first launch; with CUDA_DISABLE_PTX_JIT=1, " CV_CUDA_ERROR_223 :
					"a slow first launch, until the driver's cache holds the result";
	finding->fix = "nothing: the library has cubins for this GPU, and keeps PTX for rarer cases";
	if (!cv_judgement_spares_ptx(judgement))
		finding->fix = cv_wording_add(arena, judgement, check->target, CV_CODE_SASS,
					      (struct cv_arch){ judgement->gpu.sm, 0 });
	cv_wording_kernels(finding, arena, judgement, &units);
}

static void check_jit(struct cv_check *check)
{
	cv_vec_each(judgement, &check->survey->judgements) {
		if ((*judgement)->outcomes[CV_RUNS_BY_JIT] && (*judgement)->outcome != CV_FAILS_NO_CODE)
			report(check, *judgement);
	}
}

const struct cv_rule cv_rule_jit_required = {
	.id = "jit-required",
	.summary = "the GPU is served only through PTX, which the driver must compile",
	.explanation =
		"The code runs, but the driver compiles it first, which takes minutes for a large library and happens "
		"again wherever its cache (~/.nv/ComputeCache) does not last, as in most containers. It also needs the "
		"driver's libnvidia-ptxjitcompiler. It is a note, and with --no-jit an error, except in one of NVIDIA's "
		"libraries that has cubins for the GPU. Add a cubin for the GPU.",
	.symptom = CV_CUDA_ERROR_221,
	.run = check_jit,
};
