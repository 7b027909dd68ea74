#include "rules/checks/checks.h"
#include "rules/model/python/importing.h"

static void describe(const struct cv_check *check, const struct cv_fault *head, struct cv_finding *finding)
{
	const struct cv_python_fault *fault = cv_python_fault_of(head);
	const struct cv_dependency *requirement = fault->requirement;
	const char *other = cv_package_title(check->arena, fault->other->package);

	finding->subject = requirement->name;
	finding->message =
		cv_arena_printf(check->arena, "%s requires %s and binds to it, but %s is installed",
				cv_package_title(check->arena, head->file->package), requirement->text, other);
	finding->fix = cv_arena_printf(check->arena, "install '%s%s', or a build of %s for %s", requirement->name,
				       requirement->specifiers, head->file->package->name, other);
}

const struct cv_rule cv_rule_unmet_requirement = {
	.id = "unmet-requirement",
	.summary = "a package binds to another that is present in a version that it excludes",
	.explanation =
		"A Python package's binaries link to the libraries of another, or use NumPy's C interface, and its "
		"Requires-Dist does not admit the release that is installed or given with --with. It is a warning, since "
		"symbols decide whether it loads, and missing-symbol reports those. Where they all resolve, a structure may "
		"still have changed its layout. Requirements between packages that share no binary interface are left to "
		"pip check. Install the pair of releases that were built for each other.",
	.kinds = { CV_FAULT_UNMET_REQUIREMENT },
	.describe = describe,
};
