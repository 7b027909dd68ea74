#include "scanner/cli/command.h"

const struct cv_command cv_command_embed = {
	.name = "embed", .arguments = "", .fewest_arguments = 1, .summary = "not built yet", .examples = { "" }
};
