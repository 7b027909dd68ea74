#include "rules/checks/checks.h"

const struct cv_rule cv_rule_compat_driver = { .id = "compat-driver", .summary = "not built yet", .explanation = "" };
