/* Whether dlopen() would find the parts that a library opens, which ends the process where it does not. */
#ifndef CV_LOADER_PARTS_H
#define CV_LOADER_PARTS_H

#include "rules/model/loader/process.h"

/** For the member at @index, which makes @request with each name. What it may open is listed, but not yet loaded. */
void cv_parts_judge(struct cv_process *process, size_t index, struct cv_request request);

#endif
