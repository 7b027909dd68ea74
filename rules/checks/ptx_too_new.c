#include "rules/checks/checks.h"

const struct cv_rule cv_rule_ptx_too_new = { .id = "ptx-too-new", .summary = "not built yet", .explanation = "" };
