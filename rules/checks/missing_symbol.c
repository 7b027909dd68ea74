#include "rules/checks/checks.h"

const struct cv_rule cv_rule_missing_symbol = { .id = "missing-symbol", .summary = "not built yet", .explanation = "" };
