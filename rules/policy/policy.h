/* A project's own terms for passing: what its builds must have, and which findings it accepts. See docs/policy.md. */
#ifndef CV_POLICY_POLICY_H
#define CV_POLICY_POLICY_H

#include "formats/base/config.h"
#include "rules/assess/overview.h"
#include "rules/checks/finding.h"

struct cv_waiver {
	const char *rule;
	const char *path; /* a glob; this and the next two match anything when NULL */
	const char *target;
	const char *subject;
	const char *reason;
	unsigned line; /* in the policy file; 0 for --ignore */
};

struct cv_rule_severity {
	const char *rule;
	enum cv_severity severity;
};

struct cv_policy_arch {
	struct cv_arch arch;
	enum cv_code_kind kind;
};

typedef CV_VEC(struct cv_policy_arch) cv_policy_archs;

/** A zeroed one asks for nothing. */
struct cv_policy {
	const char *path;
	cv_config_items targets; /* text, with its place; opening target files is left to the caller */
	const char *sm;		 /* more targets, as --sm takes them */
	bool strict;
	bool no_jit;
	bool prove;

	bool require_gpu_code;
	cv_policy_archs required;
	cv_policy_archs forbidden;
	const char *max_driver; /* as it was written */
	struct cv_version max_cuda;
	struct cv_version max_glibc;
	uint64_t max_size; /* of each input; 0 for any */
	uint64_t max_gpu_code_size;
	double min_score; /* a vulnerability with a lower one is waived */

	CV_VEC(struct cv_rule_severity) severities;
	CV_VEC(struct cv_waiver) waivers;
};

/** Fills the zeroed @policy from @text, the content of the file @path. Fails with CV_EUSAGE and the place. */
CV_MUST_CHECK int cv_policy_read(struct cv_policy *policy, struct cv_arena *arena, const char *path,
				 struct cv_slice text, struct cv_error *err);

/** Adds a waiver for "RULE" or "RULE:GLOB", the value of --ignore. */
CV_MUST_CHECK int cv_policy_add_ignore(struct cv_policy *policy, struct cv_arena *arena, const char *text,
				       struct cv_error *err);

/** Adds a finding to @result for each requirement that the inventory of @overview breaks. */
void cv_policy_require(const struct cv_policy *policy, struct cv_arena *arena, const struct cv_overview *overview,
		       struct cv_check_result *result);

/** Applies severities and waivers to the findings of @result, and adds one for each waiver that matched none. */
void cv_policy_waive(const struct cv_policy *policy, struct cv_arena *arena, const struct cv_inventory *inventory,
		     struct cv_check_result *result);

#endif
