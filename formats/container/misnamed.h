/* Files that are not what their names say: an empty download, a Git LFS pointer, a NIF that was built for macOS. */
#ifndef CV_CONTAINER_MISNAMED_H
#define CV_CONTAINER_MISNAMED_H

#include "formats/model/tree.h"

enum cv_misnamed {
	CV_MISNAMED_NONE,
	CV_MISNAMED_ARCHIVE, /* a package, or a compressed tar */
	CV_MISNAMED_MODULE,  /* a Python extension or a NIF */
};

/**
 * What @entry is named as and is not, or should link to and does not. @top_name is that of the directory or
 * archive that @tree stands for. A file that is damaged or excluded breaks no kind.
 */
enum cv_misnamed cv_misnamed_check(const struct cv_tree *tree, const char *top_name, const struct cv_tree_entry *entry);

/** How such an entry falls short of @kind. */
const char *cv_misnamed_explain(struct cv_arena *arena, const struct cv_tree_entry *entry, enum cv_misnamed kind);

#endif
