/* Runs the rules: an inventory and targets in, findings out. */
#ifndef CV_CHECKS_CHECK_H
#define CV_CHECKS_CHECK_H

#include "rules/checks/finding.h"
#include "rules/model/loader/loading.h"

struct cv_check_settings {
	struct cv_load_settings load;
	bool no_jit;
};

/** What a rule sees. It runs once for each target, or once with an empty one when there is none. */
struct cv_check {
	struct cv_arena *arena;
	const struct cv_inventory *inventory;
	const struct cv_target *target;
	const struct cv_loading *loading;
	const struct cv_survey *survey; /* rules/gpu/survey.h: what the GPU does with each file */
	const struct cv_check_settings *settings;
	const struct cv_rule *rule;
	struct cv_check_result *result;
};

/** One row of the table of rules. Ids are public and never renamed. */
struct cv_rule {
	const char *id;
	const char *summary;	 /* one line */
	const char *explanation; /* when it fires, at what severity, and what to do; under 1,000 characters */
	const char *symptom;	 /* the error text that people meet; or NULL */
	bool any_target;	 /* its findings hold on every machine, so it runs once */
	void (*run)(struct cv_check *check); /* NULL for a rule that a policy applies */
};

/** All rules, in the order of the listing, ended by NULL. */
extern const struct cv_rule *const cv_rules[];

/** NULL when there is none with that id. */
const struct cv_rule *cv_rule_find(const char *id);

/**
 * Adds a finding of the running rule about @file, and returns it to be filled in before the next is added. An
 * error about a file that nothing loads becomes a warning. With no @file, set its path.
 */
struct cv_finding *cv_check_report(struct cv_check *check, enum cv_severity severity, const struct cv_file *file,
				   const char *format, ...) CV_PRINTF(4, 5);

/** Whether faults of @file are to be reported: it is being asked about, or gets loaded by a file that is. */
static inline bool cv_check_concerns(const struct cv_check *check, const struct cv_file *file)
{
	return cv_file_is_subject(file) || cv_loading_reaches(check->loading, file);
}

/** Adds the findings and assumptions for the targets of @result, in @arena. The caller concludes it. */
CV_MUST_CHECK int cv_check_run(struct cv_check_result *result, struct cv_arena *arena,
			       const struct cv_inventory *inventory, const struct cv_check_settings *settings,
			       struct cv_error *err);

#endif
