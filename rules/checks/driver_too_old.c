#include "rules/checks/checks.h"

const struct cv_rule cv_rule_driver_too_old = { .id = "driver-too-old", .summary = "not built yet", .explanation = "" };
