#include "formats/base/path.h"
#include "rules/checks/checks.h"
#include "rules/component/libcuda.h"
#include "rules/data/cuda_errors.h"

static void report(struct cv_check *check, const struct cv_file *file)
{
	bool is_stub = cv_driver_is_stub(file);

	/* A toolkit's wheel keeps its stubs apart, for linking. */
	if (is_stub && cv_path_has_part(file->name, "stubs") && !cv_loading_reaches(check->loading, file))
		return;

	struct cv_finding *finding = cv_check_report(
		check, CV_ERROR, file, "is %s, which must come from the machine and match its kernel module",
		is_stub ? "the toolkit's stub of the driver's library libcuda" :
			  "a copy of the driver's library libcuda");

	finding->subject = "libcuda";
	finding->predicts = is_stub ? CV_CUDA_ERROR_34 : CV_CUDA_ERROR_803;
	finding->fix = "leave it out of the package; for a wheel, auditwheel repair --exclude libcuda.so.1";
}

static void check_bundles(struct cv_check *check)
{
	cv_vec_each(file, &check->inventory->files) {
		if (cv_driver_is_libcuda(*file) && cv_driver_is_bundled(*file) && cv_check_concerns(check, *file))
			report(check, *file);
	}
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
	.any_target = true,
	.run = check_bundles,
};
