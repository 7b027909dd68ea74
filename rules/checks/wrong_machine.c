#include "rules/checks/checks.h"

const struct cv_rule cv_rule_wrong_machine = { .id = "wrong-machine", .summary = "not built yet", .explanation = "" };
