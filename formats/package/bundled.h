/* The SBOMs that a wheel carries in .dist-info/sboms (PEP 770), which name what was built or copied into it. */
#ifndef CV_PACKAGE_BUNDLED_H
#define CV_PACKAGE_BUNDLED_H

#include "formats/model/tree.h"

/** Whether the file called @name is such an SBOM, and not one that cuvet wrote. */
bool cv_bundled_wants(const char *name);

/** Adds what the SBOMs in the dist-info directory @info list to @package, and notes those that cannot be read. */
void cv_bundled_read(const struct cv_tree *tree, const struct cv_tree_entry *info, struct cv_package *package);

#endif
