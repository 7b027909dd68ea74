/* Compiler attributes and the small macros that every layer uses. */
#ifndef CV_BASE_COMPILER_H
#define CV_BASE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CV_MUST_CHECK __attribute__((warn_unused_result))
#define CV_NEVER_NULL __attribute__((returns_nonnull))
#define CV_PRINTF(string, first) __attribute__((format(printf, string, first)))

/** Calls cv_<name>_cleanup(&variable) when the variable leaves its scope. */
#define CV_AUTO(name) __attribute__((cleanup(cv_##name##_cleanup)))

#define CV_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CV_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CV_MAX(a, b) ((a) > (b) ? (a) : (b))

/** -1, 0 or 1, for comparison functions. */
#define CV_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define CV_KIB ((size_t)1024)
#define CV_MIB (1024 * CV_KIB)
#define CV_GIB ((uint64_t)1024 * CV_MIB)

#endif
