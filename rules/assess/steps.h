/* The steps of an assessment that follow the models, in their order. Each is in the file of its name. */
#ifndef CV_ASSESS_STEPS_H
#define CV_ASSESS_STEPS_H

#include "rules/assess/assessment.h"

/** Makes the records, with the roles that loading alone gives. */
void cv_records_create(struct cv_assessment *assessment);

/** Gives roles to the files for other makers' GPUs, and drops what was found in those that are never picked. */
void cv_other_vendors_assign(struct cv_assessment *assessment);

/** Gives roles to the TensorRT engines that do not fit. */
void cv_engine_roles_assign(struct cv_assessment *assessment);

/** Gives roles by what runs on the GPU. */
void cv_gpu_roles_assign(struct cv_assessment *assessment);

/** Makes optional each file that has a better alternative, and what only such files need. */
void cv_alternatives_assign(struct cv_assessment *assessment);

/** Holds packages to the GPUs and drivers that their labels admit. It needs no target. */
void cv_gpu_labels_judge(struct cv_assessment *assessment);

/** Adds what no model looked at to the assumptions, and a fault where there is nothing to judge. */
void cv_unjudged_find(struct cv_assessment *assessment);

/** Adds a fault for each assumption that could hide an error. */
void cv_gaps_find(struct cv_assessment *assessment);

#endif
