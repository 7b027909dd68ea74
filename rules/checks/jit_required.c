#include "rules/checks/checks.h"

const struct cv_rule cv_rule_jit_required = { .id = "jit-required", .summary = "not built yet", .explanation = "" };
