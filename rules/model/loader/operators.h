/* Operator libraries: files without a PyInit that Python code loads by their path, with torch or ctypes. */
#ifndef CV_LOADER_OPERATORS_H
#define CV_LOADER_OPERATORS_H

#include "rules/model/loader/layout.h"

/** Whether @file, which no other file needs, is one: a library of a Python package that binds to another's. */
bool cv_file_is_operator_library(const struct cv_layout *layout, const struct cv_file *file);

#endif
