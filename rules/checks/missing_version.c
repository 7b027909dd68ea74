#include "rules/checks/checks.h"

const struct cv_rule cv_rule_missing_version = { .id = "missing-version",
						 .summary = "not built yet",
						 .explanation = "" };
