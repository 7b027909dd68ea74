#include "rules/checks/checks.h"
#include "rules/model/python/importing.h"

static void describe_cpu_build(const struct cv_check *check, const struct cv_python_fault *fault,
			       struct cv_finding *finding)
{
	const struct cv_installed *installed = fault->other;
	const struct cv_removed *replaced = fault->replaced;

	finding->subject = installed->name;
	finding->message = cv_arena_printf(check->arena, "%s is a build without CUDA, so it will not use the GPU",
					   cv_package_title(check->arena, installed->package));
	finding->fix = cv_framework_of_package(installed->name)->gpu_build;
	if (!replaced)
		return;
	finding->message = cv_arena_printf(check->arena, "%s; layer %u removed the GPU build of layer %u",
					   finding->message, replaced->removed_by, replaced->added_by);
	finding->fix = cv_arena_printf(
		check->arena, "keep that step from replacing %s: pin it in a constraints file, or use --no-deps",
		installed->name);
}

static void describe(const struct cv_check *check, const struct cv_fault *head, struct cv_finding *finding)
{
	if (head->kind == CV_FAULT_CPU_BUILD) {
		describe_cpu_build(check, cv_python_fault_of(head), finding);
		return;
	}
	if (head->kind == CV_FAULT_NOTHING_TO_READ) {
		finding->subject = "input";
		finding->message = "holds no binary, package or image, so nothing was judged";
		finding->fix = "check the path, and that the build ran before this step";
		return;
	}
	finding->message = "a GPU is named, but nothing here holds, loads or compiles GPU code";
	finding->fix = "make sure that the build found nvcc: many fall back to the CPU without it";
}

const struct cv_rule cv_rule_no_gpu_code = {
	.id = "no-gpu-code",
	.summary = "a GPU is named, and nothing in the input uses one, or a framework is its CPU build",
	.explanation =
		"Many builds fall back to the CPU in silence when they find no nvcc, and would then pass for every GPU. This "
		"warns when no file holds GPU code, needs or opens one of NVIDIA's libraries, or compiles kernels as it runs, "
		"and when one build of a package does none of that while another does. It also warns of torch, onnxruntime or "
		"jaxlib installed in a build for the CPU, with the layer that removed a GPU build. An input that holds no binary, "
		"package or image gives the verdict unknown, with or without a GPU. Repair the build, or leave the GPU out "
		"of the check.",
	.kinds = { CV_FAULT_NO_GPU_CODE, CV_FAULT_CPU_BUILD, CV_FAULT_NOTHING_TO_READ },
	.describe = describe,
};
