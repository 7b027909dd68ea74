#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/loader_words.h"
#include "rules/component/libcuda.h"
#include "rules/data/cuda_errors.h"

static void report(struct cv_check *check, const struct cv_fault *fault, const struct cv_file *stub)
{
	struct cv_arena *arena = check->arena;
	const char *message = cv_arena_printf(arena, "%s %s and would get the stub %s, not the driver",
					      fault->by_dlopen ? "opens" : "needs", fault->name->text, stub->path);
	struct cv_finding *finding = cv_explain_report(check, fault, fault->file, message);
	const char *directory =
		fault->pick.directory ? fault->pick.directory->shown : cv_path_directory(arena, stub->path);

	/* Code that names the development link tends to try other names as well. */
	if (fault->by_dlopen && !*cv_soname_ending(fault->name->text))
		finding->severity = CV_WARNING;
	finding->subject = fault->name->text;
	finding->predicts = CV_CUDA_ERROR_34;
	if (fault->pick.way == CV_WAY_LIBRARY_PATH)
		finding->fix = cv_arena_printf(
			arena, "take %s off LD_LIBRARY_PATH; for linking, use LIBRARY_PATH or -L", directory);
	else if (fault->pick.owner)
		finding->fix = cv_arena_printf(arena, "take %s out of the search path of %s", directory,
					       fault->pick.owner->library->name);
	else
		finding->fix = cv_arena_printf(arena, "remove %s from %s once the build is done, and run ldconfig",
					       fault->name->text, directory);
}

static void check_stubs(struct cv_check *check)
{
	cv_vec_each(fault, cv_loading_faults(check->loading)) {
		const struct cv_file *driver =
			(*fault)->kind == CV_FAULT_DRIVER ? cv_fault_provider(*fault)->file : NULL;

		if (driver && (*fault)->file && cv_driver_is_stub(driver) && !cv_driver_is_bundled(driver))
			report(check, *fault, driver);
	}
}

const struct cv_rule cv_rule_stub_driver = {
	.id = "stub-driver",
	.summary = "the loader would pick the toolkit's stub of libcuda in place of the driver",
	.explanation =
		"The toolkit's lib64/stubs/libcuda.so is for linking on a machine without a driver, and fails every call. "
		"Builds often link it as libcuda.so.1 and put its directory on LD_LIBRARY_PATH, where it then hides the "
		"driver that the host supplies. It is an error when a file that gets loaded would reach the stub, and "
		"silent when nothing does. Set the path only for the build step.",
	.symptom = CV_CUDA_ERROR_34,
	.run = check_stubs,
};
