/* What glibc's loader would do with an inventory on a target: which files get loaded, by what, and what goes wrong. */
#ifndef CV_LOADER_LOADING_H
#define CV_LOADER_LOADING_H

#include "rules/model/loader/layout.h"
#include "rules/model/start/roots.h"

struct cv_loading;

/** Runs first of all models, and sets what @model says is loaded. Fails when an --entry matches no file. */
CV_MUST_CHECK int cv_loading_run(struct cv_model *model, const struct cv_loading **out, struct cv_error *err);

enum cv_root_kind cv_loading_root_kind(const struct cv_loading *loading, const struct cv_file *file);

/** The root of the first process that loads @file; or NULL. */
const struct cv_file *cv_loading_root(const struct cv_loading *loading, const struct cv_file *file);

const struct cv_layout *cv_loading_layout(const struct cv_loading *loading);

/** The paths from a root down to, but without, @file. None for a root, or a file that is not reached. */
cv_strings cv_loading_chain(const struct cv_loading *loading, struct cv_arena *arena, const struct cv_file *file);

/** The CUDA level of a compat libcuda that suits the target and that @file would use; not known without one. */
struct cv_version cv_loading_compat_level(const struct cv_loading *loading, const struct cv_file *file);

/** The launch of an image's start that runs @file, or is the first to load it; or NULL. */
const struct cv_launch *cv_loading_launch(const struct cv_loading *loading, const struct cv_file *file);

#endif
