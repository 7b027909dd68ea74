#include "rules/checks/checks.h"

const struct cv_rule cv_rule_missing_library = { .id = "missing-library",
						 .summary = "not built yet",
						 .explanation = "" };
