/* What is said in a Jetson's own terms. */
#ifndef CV_CHECKS_JETSON_WORDS_H
#define CV_CHECKS_JETSON_WORDS_H

#include "rules/checks/check.h"
#include "rules/model/loader/load_fault.h"

/** How to get the missing library of @fault on the target's JetPack; NULL where that has nothing to do with it. */
const char *cv_jetson_fix_of_library(struct cv_arena *arena, const struct cv_load_fault *fault);

/** Where an image for another Jetson Linux explains @fault, makes that the cause and the fix of @finding. */
void cv_jetson_explain_release(const struct cv_check *check, const struct cv_fault *fault, struct cv_finding *finding);

#endif
