/* What a check's findings say of an image as a whole: whether it starts, and what is wrong where nothing is started. */
#ifndef CV_CHECKS_OUTCOME_H
#define CV_CHECKS_OUTCOME_H

#include "rules/checks/finding.h"

/** How one image starts on the targets that fare alike. */
struct cv_start_outcome {
	const struct cv_volume *image;
	enum cv_verdict verdict; /* unknown where a part could not be followed or read */
	cv_strings targets;
	cv_strings chain;     /* to the first failure, or else to the main program */
	const char *sentence; /* all of this */
};

typedef CV_VEC(struct cv_start_outcome) cv_start_outcomes;

/** For a @result that has been concluded. */
cv_start_outcomes cv_start_outcomes_of(struct cv_arena *arena, const struct cv_check_result *result);

/** The warnings in one application that nothing is known to start. */
struct cv_idle_application {
	const char *name;
	size_t count;
	const struct cv_finding *first;
};

typedef CV_VEC(struct cv_idle_application *) cv_idle_applications;

/** Those with most warnings first. One that several targets have counts once. */
cv_idle_applications cv_idle_applications_of(struct cv_arena *arena, const struct cv_check_result *result);

#endif
