/* The loader's two checks of a file: each version need against the file that it names, each symbol against all. */
#ifndef CV_LOADER_BIND_H
#define CV_LOADER_BIND_H

#include "rules/model/loader/process.h"

/** Adds the faults of the member at @index that have not been found in an earlier process. */
void cv_bind(struct cv_process *process, size_t index);

/** Whether glibc would bind @import to an export of @host. */
bool cv_host_defines(const struct cv_host *host, const struct cv_import *import);

#endif
