/* Files that are not what their names say: an empty download, a Git LFS pointer, a NIF that was built for macOS. */
#ifndef CV_CONTAINER_PROMISE_H
#define CV_CONTAINER_PROMISE_H

#include "formats/container/tree.h"

enum cv_promise {
	CV_PROMISE_NONE,
	CV_PROMISE_ARCHIVE, /* a package, or a compressed tar */
	CV_PROMISE_MODULE,  /* a Python extension or a NIF */
};

/**
 * What @entry is named as and is not, or should link to and does not. @top_name is that of the directory or
 * archive that @tree stands for. A file that is damaged or excluded breaks no promise.
 */
enum cv_promise cv_promise_broken(const struct cv_tree *tree, const char *top_name, const struct cv_tree_entry *entry);

/** How such an entry falls short of @promise. */
const char *cv_promise_explain(struct cv_arena *arena, const struct cv_tree_entry *entry, enum cv_promise promise);

#endif
