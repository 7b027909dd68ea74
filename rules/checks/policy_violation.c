#include "rules/checks/checks.h"

const struct cv_rule cv_rule_policy_violation = { .id = "policy-violation",
						  .summary = "not built yet",
						  .explanation = "" };
