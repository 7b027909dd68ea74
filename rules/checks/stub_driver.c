#include "rules/checks/checks.h"

const struct cv_rule cv_rule_stub_driver = { .id = "stub-driver", .summary = "not built yet", .explanation = "" };
