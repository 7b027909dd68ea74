/* Kernel names as people wrote them. */
#ifndef CV_GPU_KERNEL_NAME_H
#define CV_GPU_KERNEL_NAME_H

#include "formats/base/vec.h"

/** @mangled demangled, without parameters or template arguments; itself when it is not a C++ name. */
const char *cv_kernel_name(struct cv_arena *arena, const char *mangled);

/** The names of all of @mangled, sorted and without repeats. */
cv_strings cv_kernel_names(struct cv_arena *arena, const cv_strings *mangled);

#endif
