#include "rules/checks/checks.h"

const struct cv_rule cv_rule_unused_waiver = { .id = "unused-waiver", .summary = "not built yet", .explanation = "" };
