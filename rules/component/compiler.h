/* Files that compile GPU code as they run. No scan can judge that code. */
#ifndef CV_COMPONENT_COMPILER_H
#define CV_COMPONENT_COMPILER_H

#include "formats/model/inventory.h"

/** What @file compiles with, such as "NVRTC"; or NULL. */
const char *cv_runtime_compiler_of(const struct cv_file *file);

#endif
