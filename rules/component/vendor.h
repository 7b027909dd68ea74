/* Tells NVIDIA's own files, whose habits are known, from everyone else's. */
#ifndef CV_COMPONENT_VENDOR_H
#define CV_COMPONENT_VENDOR_H

#include "formats/model/inventory.h"

/** By its SONAME or name, the static library that it is in, or its package. */
bool cv_vendor_is_nvidia(const struct cv_file *file);

/** Whether it is one of NVIDIA's libraries whose kernels run only when a program uses one special feature. */
bool cv_vendor_is_feature(const struct cv_file *file);

/** The name that @file is loaded by, without the hash that auditwheel adds. */
const char *cv_vendor_soname(struct cv_arena *arena, const struct cv_file *file);

#endif
