/* A saved report. What the reader accepts must be fit for every writer and rule, and must read back as itself. */
#include <stdlib.h>
#include <string.h>

#include "formats/base/json.h"
#include "rules/checks/check.h"
#include "scanner/report/report.h"
#include "scanner/report/saved.h"
#include "tests/fuzz/fuzzer.h"

static bool read_report(struct cv_inventory *inventory, struct cv_slice text)
{
	struct cv_limits limits = cv_limits_default();
	struct cv_memory_stream memory;
	struct cv_error err;

	cv_memory_stream_init(&memory, text);
	if (!cv_saved_probe(text) || cv_saved_read(inventory, &memory.stream, CV_ROLE_SUBJECT, &limits, &err) < 0)
		return false;
	cv_inventory_sort(inventory);
	return true;
}

static struct cv_slice written(struct cv_inventory *inventory, cv_write_report *write, bool verbose)
{
	char *text = NULL;
	size_t size = 0;
	struct cv_output out = { .file = open_memstream(&text, &size), .arena = &inventory->arena, .width = 80 };
	struct cv_limits limits = cv_limits_default();
	struct cv_settings settings = { .limits = &limits };
	struct cv_overview overview;
	struct cv_report report = {
		.inventory = inventory, .overview = &overview, .verbose = verbose, .exports = true
	};
	struct cv_error err;

	if (!out.file || cv_overview_init(&overview, &inventory->arena, inventory, &settings, &err) < 0)
		abort();
	cv_overview_add_services(&overview);
	if (write(&out, &report, &err) < 0)
		abort();
	fclose(out.file);

	struct cv_slice copy = { (const uint8_t *)cv_arena_copy(&inventory->arena, text, size), size };

	free(text);
	return copy;
}

static void run_rules(struct cv_inventory *inventory)
{
	struct cv_limits limits = cv_limits_default();
	struct cv_settings settings = { .limits = &limits, .prove = true };
	struct cv_check_result result = { 0 };
	struct cv_error err;

	if (cv_targets_add_named(&result.targets, &inventory->arena, "h100:535", &err) < 0 ||
	    cv_targets_add_named(&result.targets, &inventory->arena, "jetson-orin-nano:6.2", &err) < 0 ||
	    cv_check_run(&result, &inventory->arena, inventory, &settings, &err) < 0)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(inventory) struct cv_inventory first = { 0 };
	CV_AUTO(inventory) struct cv_inventory second = { 0 };

	cv_json_setup();
	if (!read_report(&first, (struct cv_slice){ data, size }))
		return 0;
	for (const struct cv_writer *writer = cv_writers; writer->format; writer++) {
		if (writer->write[CV_REPORT_SCAN] && writer->write[CV_REPORT_SCAN] != cv_openvex_write)
			written(&first, writer->write[CV_REPORT_SCAN], size % 2);
	}
	run_rules(&first);

	struct cv_slice once = written(&first, cv_json_write_scan, false);

	if (!read_report(&second, once))
		abort();

	struct cv_slice twice = written(&second, cv_json_write_scan, false);

	if (once.size != twice.size || memcmp(once.data, twice.data, once.size) != 0)
		abort();
	return 0;
}
