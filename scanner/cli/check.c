#include "rules/checks/check.h"
#include "formats/base/path.h"
#include "rules/policy/baseline.h"
#include "rules/policy/policy.h"
#include "scanner/cli/advisories.h"
#include "scanner/cli/capture.h"
#include "scanner/cli/command.h"
#include "scanner/cli/load.h"
#include "scanner/cli/publish.h"

static int load_policy(struct cv_policy *policy, const struct cv_options *options, struct cv_error *err)
{
	struct cv_slice text;

	if (options->policy) {
		CV_TRY(cv_load_file(options, options->policy, &text, err));
		CV_TRY(cv_policy_read(policy, options->arena, options->policy, text, err));
	}
	cv_vec_each(ignore, &options->ignores)
		CV_TRY(cv_policy_add_ignore(policy, options->arena, *ignore, err));
	return 0;
}

/** Those of the policy, whose target files lie beside it, and then those of the command line. */
static int load_targets(cv_targets *targets, const struct cv_policy *policy, const struct cv_options *options,
			struct cv_error *err)
{
	cv_vec_each(item, &policy->targets) {
		const struct cv_config *name = *item;
		const char *directory = cv_path_directory(options->arena, policy->path);

		if (!*directory && policy->path[0] == '/')
			directory = "/.";
		if (cv_load_target(targets, options, directory, name->text, err) < 0)
			return cv_error_prefix(err, "%s: line %u, column %u", policy->path, name->place.line,
					       name->place.column);
	}
	CV_TRY(cv_targets_add_parts(targets, options->arena, &(struct cv_target_parts){ .sm = policy->sm }, err));
	return cv_load_targets(targets, options, err);
}

static int load_baseline(struct cv_baseline *baseline, const struct cv_options *options, struct cv_error *err)
{
	struct cv_slice text;

	CV_TRY(cv_load_file(options, options->baseline, &text, err));
	return cv_baseline_read(baseline, options->arena, options->baseline, text, err);
}

static int apply_requirements(struct cv_check_result *result, const struct cv_policy *policy,
			      const struct cv_options *options, const struct cv_inventory *inventory,
			      struct cv_error *err)
{
	struct cv_settings settings = { .limits = &options->limits, .entries = options->entries, .env = options->env };
	struct cv_overview overview;

	CV_TRY(cv_overview_init(&overview, options->arena, inventory, &settings, err));
	cv_policy_require(policy, options->arena, &overview, result);
	return 0;
}

static int run_check(const struct cv_options *options, struct cv_error *err)
{
	CV_AUTO(inventory) struct cv_inventory inventory = { 0 };
	struct cv_settings settings = { .limits = &options->limits, .entries = options->entries, .env = options->env };
	struct cv_load_request request = { .paths = options->arguments };
	struct cv_check_result result = { 0 };
	struct cv_baseline baseline = { 0 };
	struct cv_policy policy = { 0 };
	struct cv_publisher publisher;

	CV_TRY(cv_publisher_init(&publisher, options, CV_REPORT_CHECK, err));
	CV_TRY(load_policy(&policy, options, err));
	CV_TRY(load_targets(&result.targets, &policy, options, err));
	if (options->baseline)
		CV_TRY(load_baseline(&baseline, options, err));
	CV_TRY(cv_advisories_load(&settings.advisories, options, err));
	result.strict = options->strict || policy.strict;
	settings.no_jit = options->no_jit || policy.no_jit;
	settings.prove = options->prove || policy.prove;
	if (result.targets.count == 1 && cv_strings_contain(&options->targets, CV_TARGET_HERE))
		request.env_here = &settings.env;

	CV_TRY(cv_load_inventory(&inventory, options, &request, err));
	CV_TRY(cv_check_run(&result, options->arena, &inventory, &settings, err));
	if (options->policy)
		CV_TRY(apply_requirements(&result, &policy, options, &inventory, err));
	cv_policy_waive(&policy, options->arena, &inventory, &result);
	/* A baseline holds its findings in the report's order, and equal ones are matched in that order. */
	cv_check_result_conclude(&result, &inventory);
	if (options->baseline) {
		cv_baseline_apply(&baseline, &inventory, &result);
		cv_check_result_conclude(&result, &inventory);
	}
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
		"cuvet check demo.whl --target here",
		"cuvet check demo.whl --sm '8.0;9.0' --driver 535 --strict",
		"cuvet check demo.whl --target h100:580 --report sarif=cuvet.sarif",
		"cuvet check demo.whl --sm 9.0 --ignore jit-required",
	},
	.run = run_check,
};
