/* What a build lost, gained or began to require, stated as consequences. */
#ifndef CV_DIFF_DIFF_H
#define CV_DIFF_DIFF_H

#include "rules/finding.h"

struct cv_change {
	const char *kind;
	bool regression;
	const char *path; /* in the new build, unless only the old has it; NULL for the build as a whole */
	const char *message;
	cv_strings kernels; /* demangled, where only some are affected */
};

/** The bytes of one architecture on each side. */
struct cv_size_change {
	const char *arch;
	uint64_t before;
	uint64_t after;
};

struct cv_diff_result {
	enum cv_verdict verdict;
	const struct cv_inventory *before;
	const struct cv_inventory *after;
	cv_targets targets;		  /* with any, only what touches one is a regression */
	CV_VEC(struct cv_change) changes; /* what matters most first */
	CV_VEC(struct cv_size_change) sizes;
};

/** Fills @result, whose inventories and targets are set, in @arena. */
void cv_diff_run(struct cv_diff_result *result, struct cv_arena *arena);

#endif
