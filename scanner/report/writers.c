#include "scanner/report/report.h"

const struct cv_writer cv_writers[] = {
	{ "text", .write = { cv_text_write_scan, cv_text_write_check, cv_text_write_diff } },
	{ "json", .write = { cv_json_write_scan, cv_json_write_check, cv_json_write_diff } },
	{ "markdown", .write = { cv_markdown_write, cv_markdown_write, cv_markdown_write }, .shows_overview = true },
	{ "html", .write = { cv_html_write, cv_html_write, cv_html_write }, .shows_overview = true },
	{ "spdx", { [CV_REPORT_SCAN] = cv_spdx_write }, CV_SHA1 | CV_SHA256, .merges = true },
	{ "spdx3", { [CV_REPORT_SCAN] = cv_spdx3_write }, .digests = CV_SHA256 | CV_SHA512 },
	{ "cyclonedx", { [CV_REPORT_SCAN] = cv_cyclonedx_write }, CV_SHA1 | CV_SHA256 | CV_SHA512, .merges = true },
	{ "openvex", { [CV_REPORT_SCAN] = cv_openvex_write }, .digests = CV_SHA256 },
	{ "sarif", .write = { [CV_REPORT_CHECK] = cv_sarif_write } },
	{ "junit", .write = { [CV_REPORT_CHECK] = cv_junit_write } },
	{ 0 },
};
