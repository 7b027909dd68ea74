/* Which installed Python packages work on each target, going by the findings in their files and in what they load. */
#ifndef CV_CHECKS_PACKAGE_STATES_H
#define CV_CHECKS_PACKAGE_STATES_H

#include "rules/checks/finding.h"

/** Lists in @result the packages of @assessment that have code that gets loaded, each as working. */
void cv_package_states_add(struct cv_check_result *result, struct cv_arena *arena,
			   const struct cv_assessment *assessment);

/** Gives each its state, from the findings that still count. */
void cv_package_states_conclude(struct cv_check_result *result);

#endif
