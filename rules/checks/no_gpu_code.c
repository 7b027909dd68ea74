#include "rules/checks/checks.h"

static void describe(const struct cv_check *check, const struct cv_fault *head, struct cv_finding *finding)
{
	(void)check;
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
	.summary = "a GPU is named, and nothing in the input uses one",
	.explanation =
		"Many builds fall back to the CPU in silence when they find no nvcc, and would then pass for every GPU. This "
		"warns when no file holds GPU code, needs or opens one of NVIDIA's libraries, or compiles kernels as it runs, "
		"and when one build of a package does none of that while another does. An input that holds no binary, "
		"package or image gives the verdict unknown, with or without a GPU. Repair the build, or leave the GPU out "
		"of the check.",
	.kinds = { CV_FAULT_NO_GPU_CODE, CV_FAULT_NOTHING_TO_READ },
	.describe = describe,
};
