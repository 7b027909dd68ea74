/* What a verdict rests on, in words. */
#ifndef CV_CHECKS_ASSUMPTION_WORDS_H
#define CV_CHECKS_ASSUMPTION_WORDS_H

#include "rules/checks/check.h"

/** One sentence for each kind among @assumptions. */
cv_strings cv_assumption_sentences(struct cv_arena *arena, const cv_assumptions *assumptions);

/** Describes a gap, with what would close it. */
void cv_assumption_describe_gap(const struct cv_check *check, const struct cv_fault *head, struct cv_finding *finding);

#endif
