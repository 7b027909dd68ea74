/* What a check says. An error is a failure that the files prove; a warning may fail, depending on what runs. */
#ifndef CV_CHECKS_FINDING_H
#define CV_CHECKS_FINDING_H

#include "rules/target/target.h"

enum cv_severity { CV_NOTE, CV_WARNING, CV_ERROR, CV_SEVERITIES };
enum cv_verdict { CV_PASS, CV_UNKNOWN, CV_FAIL, CV_VERDICTS };

extern const char *const cv_severity_names[CV_SEVERITIES];
extern const char *const cv_verdict_names[CV_VERDICTS];

struct cv_finding {
	const char *rule;
	enum cv_severity severity;
	const char *target; /* its name; NULL for a finding that holds on any machine */
	const char *path;
	const struct cv_file *file; /* NULL for one about an image, a package or the policy */
	const char *subject; /* what tells it from the rule's other findings on the file: a SONAME, a symbol; or NULL */
	const char *message;
	const char *predicts; /* the text that would be met at run time; or NULL */
	const char *fix;
	cv_strings chain;   /* the paths that lead the loader to it, the root first */
	cv_strings details; /* further lines: where the loader looked, near misses */
	cv_strings kernels; /* demangled, where only some are affected */
	bool undecided;	    /* the files do not settle it: the verdict is unknown at best */
	const char *waived; /* why it does not count: a waiver's reason, --ignore or the baseline; or NULL */
};

struct cv_check_result {
	enum cv_verdict verdict;
	bool strict; /* warnings fail too */
	cv_targets targets;
	CV_VEC(struct cv_finding) findings;
	cv_strings assumptions;
};

static inline bool cv_finding_fails(const struct cv_finding *finding, bool strict)
{
	return !finding->waived && !finding->undecided && finding->severity >= (strict ? CV_WARNING : CV_ERROR);
}

/** The verdict of the findings for the target called @target alone, or of all when it is NULL. */
enum cv_verdict cv_check_result_verdict(const struct cv_check_result *result, const struct cv_inventory *inventory,
					const char *target);

/** Sorts the findings, worst first within each target, and sets the verdict. */
void cv_check_result_conclude(struct cv_check_result *result, const struct cv_inventory *inventory);

#endif
