#include "rules/checks/checks.h"

const struct cv_rule cv_rule_runtime_compiler = { .id = "runtime-compiler",
						  .summary = "not built yet",
						  .explanation = "" };
