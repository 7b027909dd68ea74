#include "rules/checks/checks.h"
#include "rules/component/libcuda.h"
#include "rules/data/cuda_errors.h"

static void describe(const struct cv_check *check, const struct cv_fault *head, struct cv_finding *finding)
{
	bool is_stub = cv_file_is_stub(head->file);

	finding->message =
		cv_arena_printf(check->arena, "is %s, which must come from the machine and match its kernel module",
				is_stub ? "the toolkit's stub of the driver's library libcuda" :
					  "a copy of the driver's library libcuda");
	finding->subject = "libcuda";
	finding->predicts = is_stub ? CV_CUDA_ERROR_34 : CV_CUDA_ERROR_803;
	finding->fix = "leave it out of the package; for a wheel, auditwheel repair --exclude libcuda.so.1";
}

const struct cv_rule cv_rule_bundled_driver = {
	.id = "bundled-driver",
	.summary = "a wheel, NIF or hex package ships the driver's library",
	.explanation =
		"libcuda belongs to the driver, and works only with the kernel module of its own release. Tools that bundle "
		"a package's libraries copy it, or the toolkit's stub of it, unless told not to, often under a name such as "
		"libcuda-1a2b3c4d.so.1. It is an error when the copy gets loaded, and otherwise a warning. Exclude it from "
		"the package.",
	.symptom = CV_CUDA_ERROR_34,
	.kinds = { CV_FAULT_BUNDLED_DRIVER },
	.describe = describe,
};
