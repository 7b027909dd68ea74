/* What glibc's loader would do with an inventory on a target: which files get loaded, and by what. */
#ifndef CV_LOADER_LOADING_H
#define CV_LOADER_LOADING_H

#include "formats/base/limits.h"
#include "rules/target/target.h"

struct cv_load_settings {
	const struct cv_limits *limits;
	cv_strings entries; /* --entry */
	cv_strings env;	    /* --env, as "KEY=value" */
};

struct cv_loading;

/**
 * Finds the roots, whose loading is modelled when it is first asked about. The result lives in @arena, and belongs to
 * one thread. Fails when an --entry matches no file.
 */
CV_MUST_CHECK int cv_loading_build(struct cv_arena *arena, const struct cv_inventory *inventory,
				   const struct cv_target *target, const struct cv_load_settings *settings,
				   const struct cv_loading **out, struct cv_error *err);

/** Whether @file is a root or gets loaded by one. Only such a file's faults can be errors. */
bool cv_loading_reaches(const struct cv_loading *loading, const struct cv_file *file);

/** Whether @file was named on the command line or by --entry, or is an image's entry point: it is never optional. */
bool cv_loading_is_entry(const struct cv_loading *loading, const struct cv_file *file);

/** The paths from a root down to, but without, @file. None for a root, or a file that is not reached. */
cv_strings cv_loading_chain(const struct cv_loading *loading, struct cv_arena *arena, const struct cv_file *file);

/**
 * The CUDA level of a compat libcuda that suits the target and that @file, or with NULL any file that says nothing
 * else, would use in place of the target's. Not known when there is none.
 */
struct cv_version cv_loading_compat_level(const struct cv_loading *loading, const struct cv_file *file);

/** What is taken to come from elsewhere, one sentence each. */
cv_strings cv_loading_assumptions(const struct cv_loading *loading, struct cv_arena *arena);

#endif
