#include "scanner/report/report.h"

const struct cv_writer cv_writers[] = {
	{ "text", { cv_text_write_scan, cv_text_write_check, cv_text_write_diff }, false },
	{ "json", { cv_json_write_scan, cv_json_write_check, cv_json_write_diff }, false },
	{ "markdown", { cv_markdown_write, cv_markdown_write, cv_markdown_write }, false },
	{ "html", { cv_html_write, cv_html_write, cv_html_write }, false },
	{ "spdx", { [CV_REPORT_SCAN] = cv_spdx_write }, true },
	{ "cyclonedx", { [CV_REPORT_SCAN] = cv_cyclonedx_write }, true },
	{ "sarif", { [CV_REPORT_CHECK] = cv_sarif_write }, false },
	{ "junit", { [CV_REPORT_CHECK] = cv_junit_write }, false },
	{ 0 },
};
