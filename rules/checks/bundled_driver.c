#include "rules/checks/checks.h"

const struct cv_rule cv_rule_bundled_driver = { .id = "bundled-driver", .summary = "not built yet", .explanation = "" };
