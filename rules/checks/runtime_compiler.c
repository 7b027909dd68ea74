/* A compiler that programs run as they go, and whose output the driver is too old to take. */
#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/gpu_words.h"
#include "rules/component/component.h"
#include "rules/data/cuda_errors.h"

static bool could_run(const struct cv_check *check, const struct cv_file *file)
{
	const char *machine = check->target->machine;

	if (machine && !cv_text_equal(machine, file->binary->host.machine))
		return false;
	/* A root file system holds whole toolkits that the input has nothing to do with. */
	return file->volume->input->role != CV_ROLE_SYSROOT || cv_loading_reaches(check->loading, file);
}

static void judge(struct cv_check *check, const struct cv_component *compiler, bool is_ptxas)
{
	struct cv_arena *arena = check->arena;
	struct cv_version release = cv_version_cut(compiler->version, 2);
	struct cv_version level = cv_survey_gpu(check->target, check->loading, compiler->file).cuda;

	if (cv_version_compare(release, level) <= 0)
		return;

	const char *title = cv_component_info(compiler->name)->title;
	struct cv_finding *finding = cv_check_report(
		check, CV_WARNING, compiler->file, "%s %s is present, but %s and cannot %s at run time", title,
		cv_version_text(arena, compiler->version), cv_wording_driver(arena, check->target, level),
		is_ptxas ? "link the cubins that it makes" : "compile the PTX that it makes");

	finding->subject = compiler->name;
	finding->predicts = is_ptxas ? CV_CUDA_ERROR_209 : cv_choice_isa_error(level);
	finding->fix = cv_wording_update(
		arena, check->target, release,
		cv_arena_printf(arena, "use the %s of CUDA %s or older", title, cv_version_text(arena, level)));
}

static void run(struct cv_check *check)
{
	if (!cv_version_known(check->target->cuda) || check->target->cuda_at_least)
		return;
	cv_vec_each(component, &check->inventory->components) {
		bool is_ptxas = cv_text_equal(component->name, "ptxas");

		if ((is_ptxas || cv_text_equal(component->name, "nvrtc")) && could_run(check, component->file))
			judge(check, component, is_ptxas);
	}
}

const struct cv_rule cv_rule_runtime_compiler = {
	.id = "runtime-compiler",
	.summary = "a ptxas or NVRTC that is newer than the driver would feed it code at run time",
	.explanation =
		"XLA, Triton, Numba and CuPy compile kernels as they run, with the ptxas or NVRTC that they find. A "
		"driver accepts programs built with a later minor release of CUDA, but it cannot compile that release's "
		"PTX or link its cubins. The rule warns of each ptxas and NVRTC, in the input or installed beside it, "
		"whose release is above the driver's level. It is never an error, because the files cannot show whether "
		"the compiler runs, and a program that asks it for a finished cubin is safe. Install the compiler of the "
		"driver's release, or update the driver.",
	.symptom = CV_CUDA_ERROR_222,
	.run = run,
};
