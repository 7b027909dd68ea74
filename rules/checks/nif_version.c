#include "rules/checks/checks.h"

const struct cv_rule cv_rule_nif_version = { .id = "nif-version", .summary = "not built yet", .explanation = "" };
