#include "scanner/report/report.h"

const struct cv_writer cv_writers[] = {
	{ "text", { cv_text_write_scan, cv_text_write_check, cv_text_write_diff }, false, false },
	{ "json", { cv_json_write_scan, cv_json_write_check, cv_json_write_diff }, false, false },
	{ "markdown", { cv_markdown_write, cv_markdown_write, cv_markdown_write }, true, false },
	{ "html", { cv_html_write, cv_html_write, cv_html_write }, true, false },
	{ "spdx", { [CV_REPORT_SCAN] = cv_spdx_write }, false, true },
	{ "cyclonedx", { [CV_REPORT_SCAN] = cv_cyclonedx_write }, false, true },
	{ "sarif", { [CV_REPORT_CHECK] = cv_sarif_write }, false, false },
	{ "junit", { [CV_REPORT_CHECK] = cv_junit_write }, false, false },
	{ 0 },
};
