#include "scanner/cli/command.h"
#include "scanner/cli/load.h"
#include "scanner/cli/publish.h"

static bool writes_json(const struct cv_publisher *publisher)
{
	cv_vec_each(publication, &publisher->publications) {
		if (publication->write == cv_json_write_scan)
			return true;
	}
	return false;
}

static int run_scan(const struct cv_options *options, struct cv_error *err)
{
	CV_AUTO(inventory) struct cv_inventory inventory = { 0 };
	struct cv_publisher publisher;

	CV_TRY(cv_publisher_init(&publisher, options, CV_REPORT_SCAN, err));
	if (options->exports && !writes_json(&publisher))
		return cv_error_set(err, CV_EUSAGE, "--exports needs --format json or --report json=FILE");
	CV_TRY(cv_load_inventory(&inventory, options,
				 &(struct cv_load_request){ .paths = options->arguments, .digests = publisher.digests },
				 err));
	publisher.report.inventory = &inventory;
	publisher.report.exports = options->exports;
	CV_TRY(cv_publisher_write(&publisher, err));
	return cv_inventory_complete(&inventory) ? CV_EXIT_DONE : CV_EXIT_INCOMPLETE;
}

const struct cv_command cv_command_scan = {
	.name = "scan",
	.bit = CV_FOR_SCAN,
	.arguments = "INPUT...",
	.fewest_arguments = 1,
	.most_arguments = SIZE_MAX,
	.summary = "what is inside, what it requires and which GPUs it runs on",
	.formats = "text, json, markdown, html, spdx, spdx3, cyclonedx",
	.examples = {
		"cuvet scan demo.whl",
		"cuvet scan demo.whl --format spdx -o demo.spdx.json",
		"cuvet scan - --exports --report json=image.json < image.tar",
	},
	.run = run_scan,
};
