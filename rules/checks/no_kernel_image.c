#include "rules/checks/checks.h"

const struct cv_rule cv_rule_no_kernel_image = { .id = "no-kernel-image",
						 .summary = "not built yet",
						 .explanation = "" };
