/* Findings that say the same thing, gathered so that a report for people can say it once. */
#ifndef CV_REPORT_FINDING_GROUPS_H
#define CV_REPORT_FINDING_GROUPS_H

#include "rules/checks/finding.h"

/** It holds for each of its paths on each of its targets. */
struct cv_finding_group {
	const struct cv_finding *first;
	cv_strings paths;
	cv_strings targets; /* none when it holds on any machine */
	cv_strings kernels; /* of all, sorted */
	size_t count;
};

typedef CV_VEC(struct cv_finding_group *) cv_finding_groups;

/** Worst first, and waived ones last; within one severity, by rule and then in the order of the findings. */
cv_finding_groups cv_finding_groups_of(struct cv_arena *arena, const struct cv_check_result *result);

#endif
