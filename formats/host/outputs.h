/*
 * The constants that a small function of x86-64 or AArch64 stores through its arguments, found by following its
 * branches on known values. It knows only the instructions of such functions, and stops at the first other one.
 */
#ifndef CV_HOST_OUTPUTS_H
#define CV_HOST_OUTPUTS_H

#include "formats/base/cursor.h"
#include "formats/base/version.h"

/** Of "f(int *major, int *minor, int *patch)", whose last argument may be absent. Not known when that is not clear. */
struct cv_version cv_outputs_version(const char *machine, struct cv_slice code);

/** Of "f(libraryPropertyType type, int *value)", which gives the major, minor and patch for the types 0, 1 and 2. */
struct cv_version cv_outputs_properties(const char *machine, struct cv_slice code);

#endif
