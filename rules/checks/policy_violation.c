/* Applied by rules/policy/requirements.c. */
#include "rules/checks/checks.h"

const struct cv_rule cv_rule_policy_violation = {
	.id = "policy-violation",
	.summary = "the build breaks a requirement of the policy file",
	.explanation =
		"The file given with --policy requires an architecture that the build lacks, forbids one that it "
		"has, sets a ceiling for the driver, glibc or size that it passes, or requires GPU code where "
		"there is none. An error; undecided when what is missing may be in a part that could not be "
		"read. Change the build, or change the policy if the build is right.",
};
