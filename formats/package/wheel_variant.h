/* The variant.json of a wheel (PEP 825, a draft at schema 0.1). */
#ifndef CV_PACKAGE_WHEEL_VARIANT_H
#define CV_PACKAGE_WHEEL_VARIANT_H

#include "formats/model/tree.h"

#define CV_VARIANT_FILE "variant.json"

/** The variant that the dist-info directory @info describes; NULL when it has no such file. */
const struct cv_variant *cv_wheel_variant_read(const struct cv_tree *tree, const struct cv_tree_entry *info);

#endif
