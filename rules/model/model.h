/* What every model is given, and where it puts what it finds. */
#ifndef CV_MODEL_MODEL_H
#define CV_MODEL_MODEL_H

#include "formats/base/limits.h"
#include "rules/model/bundle.h"
#include "rules/model/fault.h"

/** What the user said of how the artifact is run, and of how hard to be on it. */
struct cv_settings {
	const struct cv_limits *limits;
	cv_strings entries;			/* --entry */
	cv_strings env;				/* --env, as "KEY=value" */
	const struct cv_advisories *advisories; /* --advisories; or NULL */
	bool no_jit;
	bool prove;
};

struct cv_model {
	struct cv_arena *arena;
	const struct cv_inventory *inventory;
	const struct cv_target *target;
	const struct cv_settings *settings;
	struct cv_bundles bundles;
	CV_VEC(const struct cv_start *) starts; /* of the images and other roots that are being asked about */

	/** By a file's index: it is a root or gets loaded by one. The loader's model sets it for those that follow. */
	bool *loaded;
	cv_faults faults;
	cv_assumptions assumptions;
};

/** Adds a fault of @kind about @file, which may be NULL, as the head of a zeroed @type. */
#define cv_model_fault(model, type, kind, file) \
	((type *)cv_faults_append(&(model)->faults, (model)->arena, cv_arena_new((model)->arena, type), (kind), (file)))

static inline void cv_model_assume(struct cv_model *model, struct cv_assumption assumption)
{
	cv_vec_push(model->arena, &model->assumptions, assumption);
}

/** Says that a part of the metadata of @package, which @flaw names, is not judged. */
static inline void cv_package_assume_metadata(struct cv_model *model, const struct cv_package *package,
					      const char *flaw)
{
	cv_model_assume(model,
			(struct cv_assumption){ .kind = CV_ASSUMED_METADATA,
						.name = cv_arena_printf(model->arena, "%s: %s", package->path, flaw) });
}

/** Whether @file is judged: it is being asked about, or gets loaded by a file that is. */
static inline bool cv_model_concerns(const struct cv_model *model, const struct cv_file *file)
{
	return cv_file_is_subject(file) || model->loaded[file->index];
}

/** Whether @volume is an image that is being asked about. */
static inline bool cv_volume_is_subject_image(const struct cv_volume *volume)
{
	return volume->image && !volume->parent && volume->input->role == CV_ROLE_SUBJECT;
}

#endif
