#include "rules/checks/checks.h"

const struct cv_rule cv_rule_partial_coverage = { .id = "partial-coverage",
						  .summary = "not built yet",
						  .explanation = "" };
