/*
 * A bundle is the files that ship together and so must work together: a package, or what an input holds outside any
 * package. An image or a root file system is one bundle, since it has many packages that nothing runs.
 */
#ifndef CV_MODEL_BUNDLE_H
#define CV_MODEL_BUNDLE_H

#include "rules/target/target.h"

struct cv_bundle {
	const struct cv_volume *root; /* NULL unless it is an image or a root file system */
	CV_VEC(const struct cv_file *) files;
};

typedef CV_VEC(struct cv_bundle *) cv_bundles;

/** The bundles of the files that are being asked about, in the order of their first files. */
cv_bundles cv_bundles_of(struct cv_arena *arena, const struct cv_inventory *inventory);

/** The root file system that @file lies in, however deep; or NULL. */
const struct cv_volume *cv_bundle_root_of(const struct cv_file *file);

/** The CPU that @file must be for: its image's, or else the target's. NULL when neither says. */
const char *cv_bundle_machine(const struct cv_file *file, const struct cv_target *target);

/** Whether the host code of @file, if it has any, is for that CPU, and not for Windows where the target is Linux. */
bool cv_bundle_suits(const struct cv_file *file, const struct cv_target *target);

/** Whether @file lies among tests or samples, which say nothing of what its bundle needs. */
bool cv_bundle_is_test_data(const struct cv_file *file);

#endif
