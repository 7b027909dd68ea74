/* The words of false-label for what goes beyond a tag's CPU and C library, a version and NVIDIA's wheels. */
#ifndef CV_CHECKS_LABEL_WORDS_H
#define CV_CHECKS_LABEL_WORDS_H

#include "rules/checks/finding.h"
#include "rules/model/python/labels.h"

/** Gives @finding its message, prediction and fix. The breach of @fault is CV_BREACH_NODE or a later one. */
void cv_label_explain(struct cv_arena *arena, const struct cv_label_fault *fault, struct cv_finding *finding);

#endif
