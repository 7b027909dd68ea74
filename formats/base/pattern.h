/* Regular expressions (PCRE2) over names and short strings. Subjects are bytes, and need not be UTF-8. */
#ifndef CV_BASE_PATTERN_H
#define CV_BASE_PATTERN_H

#include "formats/base/vec.h"

/** Compiled on first use and kept for the life of the program; threads may share one. Must be static. */
struct cv_pattern {
	const char *source;
	_Atomic(void *) code;
};

#define CV_PATTERN(name, text) static struct cv_pattern name = { .source = (text) }

/* Every pattern here is for a name. A longer subject is not such a name, which also bounds the work. */
#define CV_PATTERN_LONGEST_SUBJECT 4096

bool cv_pattern_test(struct cv_pattern *pattern, const char *subject);

/** On a match, fills @groups with the whole match and each group, NULL for one that took no part. */
bool cv_pattern_match(struct cv_pattern *pattern, struct cv_arena *arena, const char *subject, cv_strings *groups);

/** @subject with each match replaced by @replacement, which is plain text. An empty match ends the search. */
const char *cv_pattern_replace(struct cv_pattern *pattern, struct cv_arena *arena, const char *subject,
			       const char *replacement);

#endif
