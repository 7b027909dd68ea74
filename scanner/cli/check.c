#include "rules/check.h"
#include "scanner/cli/command.h"
#include "scanner/cli/load.h"
#include "scanner/cli/publish.h"

static int run_check(const struct cv_options *options, struct cv_error *err)
{
	CV_AUTO(inventory) struct cv_inventory inventory = { 0 };
	struct cv_check_result result = { .strict = options->strict };
	struct cv_check_settings settings = { { &options->limits, options->entries, options->env }, options->no_jit };
	struct cv_publisher publisher;

	CV_TRY(cv_publisher_init(&publisher, options, CV_REPORT_CHECK, err));
	CV_TRY(cv_load_targets(&result.targets, options, err));
	CV_TRY(cv_load_inventory(&inventory, options, &(struct cv_load_request){ .paths = options->arguments }, err));
	CV_TRY(cv_check_run(&result, options->arena, &inventory, &settings, err));
	cv_check_result_conclude(&result, &inventory);
	publisher.report.inventory = &inventory;
	publisher.report.check = &result;
	CV_TRY(cv_publisher_write(&publisher, err));
	return cv_command_exit_code(result.verdict);
}

const struct cv_command cv_command_check = {
	.name = "check",
	.bit = CV_FOR_CHECK,
	.arguments = "INPUT...",
	.fewest_arguments = 1,
	.most_arguments = SIZE_MAX,
	.summary = "whether it will load and launch on a target, and why not",
	.formats = "text, json, markdown, html, sarif, junit",
	.examples = {
		"cuvet check image.tar --target jetson-orin-nano:6.2",
		"cuvet check demo.whl --sm '8.0;9.0' --driver 535 --strict",
		"cuvet check demo.whl --target h100:580 --report sarif=cuvet.sarif",
	},
	.run = run_check,
};
