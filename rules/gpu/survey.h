/* The judgements of all files that matter on one target, made once and shared by the GPU rules. */
#ifndef CV_GPU_SURVEY_H
#define CV_GPU_SURVEY_H

#include "rules/checks/check.h"
#include "rules/model/bundle.h"
#include "rules/model/driver/judgement.h"

struct cv_survey {
	CV_VEC(struct cv_judgement *) judgements; /* of files that have units */
	struct cv_judgement **by_file;		  /* by a file's index; NULL for one that is not among them */
	cv_bundles bundles;
};

/**
 * Judges the files that are being asked about and, with a @loading, those that they load. Code for another CPU is
 * left out where its bundle also has GPU code for the right one.
 */
struct cv_survey cv_survey_of(struct cv_arena *arena, const struct cv_inventory *inventory,
			      const struct cv_target *target, const struct cv_loading *loading);

/** The GPU of @target with the driver that @file would get: the target's own, or a compat package's. */
struct cv_gpu cv_survey_gpu(const struct cv_target *target, const struct cv_loading *loading,
			    const struct cv_file *file);

/** Like cv_check_report, but an error stays one in a file that nothing loads if its bundle has nothing better. */
struct cv_finding *cv_survey_report(struct cv_check *check, enum cv_severity severity,
				    const struct cv_judgement *judgement, const char *message);

#endif
