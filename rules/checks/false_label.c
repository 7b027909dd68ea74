#include "rules/checks/checks.h"

const struct cv_rule cv_rule_false_label = { .id = "false-label", .summary = "not built yet", .explanation = "" };
