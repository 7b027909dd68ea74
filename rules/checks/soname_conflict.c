#include "rules/checks/checks.h"

const struct cv_rule cv_rule_soname_conflict = { .id = "soname-conflict",
						 .summary = "not built yet",
						 .explanation = "" };
