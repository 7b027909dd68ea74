#include "formats/base/path.h"
#include "formats/base/text.h"
#include "rules/checks/checks.h"
#include "rules/checks/loader_words.h"
#include "rules/component/libcuda.h"
#include "rules/data/cuda_errors.h"

static const char *release_text(struct cv_arena *arena, struct cv_version driver, struct cv_version level)
{
	const char *cuda = cv_arena_printf(arena, "CUDA %s", cv_version_text(arena, level));

	return cv_version_known(driver) ?
		       cv_arena_printf(arena, "%s (%s)", cv_target_driver_text(arena, driver), cuda) :
		       cuda;
}

static const char *complaint_of(struct cv_arena *arena, const struct cv_compat *compat, const struct cv_target *target)
{
	const char *host = release_text(arena, target->driver, target->cuda);

	if (compat->fit == CV_COMPAT_WRONG_GPU)
		return "forward compatibility is not offered on GeForce GPUs";
	if (compat->fit == CV_COMPAT_OLDER)
		return cv_arena_printf(arena, "the host's is newer, %s", host);
	if (compat->branches.count && !cv_target_is_tegra(target))
		return cv_arena_printf(arena, "it goes only with hosts on %s, not %s",
				       cv_strings_join(arena, &compat->branches, ", "), host);
	return cv_arena_printf(arena, "it is not offered for the host's, %s", host);
}

static void report(struct cv_check *check, const struct cv_fault *fault, const struct cv_file *file)
{
	struct cv_arena *arena = check->arena;
	struct cv_compat compat = cv_driver_compat(arena, file, check->target);

	if (compat.fit == CV_COMPAT_UNJUDGED || compat.fit == CV_COMPAT_SUITS)
		return;

	const char *message = cv_arena_printf(arena, "would be loaded as the driver, at %s, but %s",
					      release_text(arena, compat.driver, compat.level),
					      complaint_of(arena, &compat, check->target));
	struct cv_finding *finding = cv_explain_report(check, fault, file, message);

	finding->severity = CV_WARNING;
	finding->subject = CV_DRIVER_SONAME;
	finding->predicts = compat.fit == CV_COMPAT_WRONG_GPU ? CV_CUDA_ERROR_804 : CV_CUDA_ERROR_803;
	finding->fix = cv_arena_printf(
		arena, "take %s off the search path; the container runtime turns a compat package on where it suits",
		fault->pick.directory ? fault->pick.directory->shown : cv_path_directory(arena, file->path));
}

/* A sysroot is the machine itself, so its libcuda is the driver unless it says otherwise. */
static bool is_hosts_own(const struct cv_file *file)
{
	return file->volume->input->role == CV_ROLE_SYSROOT && !file->binary->host.compat_note &&
	       !cv_path_has_part(file->name, "compat");
}

static void check_compat(struct cv_check *check)
{
	struct cv_map seen = { 0 };

	cv_vec_each(fault, cv_loading_faults(check->loading)) {
		const struct cv_file *file = (*fault)->kind == CV_FAULT_DRIVER ? cv_fault_provider(*fault)->file : NULL;

		if (file && !cv_map_put(&seen, check->arena, file->path, file) && !cv_driver_is_stub(file) &&
		    !is_hosts_own(file) && !cv_driver_is_bundled(file))
			report(check, *fault, file);
	}
}

const struct cv_rule cv_rule_compat_driver = {
	.id = "compat-driver",
	.summary = "the loader would pick a compat libcuda that does not suit the host's driver or GPU",
	.explanation =
		"A cuda-compat package holds a newer libcuda for older hosts. It works only on the driver branches that it "
		"lists, never on a newer one, and not on GeForce GPUs. The container runtime turns it on where it suits, but "
		"an image that puts it on the search path itself uses it everywhere. Where it suits, its CUDA level takes "
		"the place of the target's in the other rules; where it does not, this warns. Take its directory off "
		"LD_LIBRARY_PATH and out of ld.so.conf.",
	.symptom = CV_CUDA_ERROR_803,
	.run = check_compat,
};
