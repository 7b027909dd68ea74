/* A gap is an assumption that could hide an error. Under --prove, each leaves the verdict unknown. */
#ifndef CV_ASSESS_GAPS_H
#define CV_ASSESS_GAPS_H

#include "rules/model/fault.h"

struct cv_gap {
	struct cv_fault head;
	struct cv_assumption assumption;
};

static inline const struct cv_gap *cv_gap_of(const struct cv_fault *head)
{
	return (const struct cv_gap *)head;
}

#endif
