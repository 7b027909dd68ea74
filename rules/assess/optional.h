/*
 * Optional parts: files whose paths differ only in a CUDA or SM number are builds of one thing, of which the package
 * picks one at run time. They pass when one works.
 */
#ifndef CV_ASSESS_OPTIONAL_H
#define CV_ASSESS_OPTIONAL_H

#include "rules/checks/check.h"

/** What @file shares with its alternatives and with no other file; NULL when its path has no such number. */
const char *cv_optional_key(struct cv_arena *arena, const struct cv_file *file);

/** Turns into notes the findings, from the @first on, about files with a working alternative and what only they need.
 */
void cv_optional_excuse(struct cv_check *check, size_t first);

#endif
