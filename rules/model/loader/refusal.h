/* The files that the loader finds and then refuses, for the reasons in rules/data/refusals.tsv. */
#ifndef CV_LOADER_REFUSAL_H
#define CV_LOADER_REFUSAL_H

#include "rules/model/loader/process.h"

/** Adds the refusals of the member at @index that no earlier process has found, or found as surely. */
void cv_refusal_judge(struct cv_process *process, size_t index);

/** Whether the loader would refuse to map @library next, whatever the target leaves unsaid. */
bool cv_refusal_is_sure(struct cv_process *process, const struct cv_library *library);

/** Adds that the member at @index is refused for @row. NULL when that is known already, with no more doubt than @doubt.
 */
struct cv_load_fault *cv_refusal_add(struct cv_process *process, size_t index, const struct cv_refusal *row,
				     enum cv_doubt doubt);

#endif
