/* The JSON of "cuvet check". */
#include "scanner/release.h"
#include "scanner/report/json_stream.h"
#include "scanner/report/report.h"

static cJSON *finding_record(const struct cv_finding *finding)
{
	cJSON *record = cJSON_CreateObject();

	cv_json_add_text(record, "rule", finding->rule);
	cv_json_add_text(record, "severity", cv_severity_names[finding->severity]);
	cv_json_add_text(record, "target", finding->target);
	cv_json_add_text(record, "path", finding->path);
	cv_json_add_text(record, "subject", finding->subject);
	cv_json_add_text(record, "message", finding->message);
	cv_json_add_text(record, "predicts", finding->predicts);
	cv_json_add_text(record, "fix", finding->fix);
	cv_json_add_strings(record, "chain", &finding->chain);
	cv_json_add_strings(record, "details", &finding->details);
	cv_json_add_strings(record, "kernels", &finding->kernels);
	cJSON_AddBoolToObject(record, "undecided", finding->undecided);
	cv_json_add_text(record, "waived", finding->waived);
	return record;
}

int cv_json_write_check(struct cv_output *out, const struct cv_report *report, struct cv_error *err)
{
	struct cv_json_stream json = { .file = out->file };

	(void)err;
	cv_json_stream_open(&json, NULL, '{');
	cv_json_stream_put(&json, "schema_version", cJSON_CreateNumber(CV_SCHEMA_VERSION));
	cv_json_stream_put(&json, "verdict", cv_json_text(cv_verdict_names[report->check->verdict]));
	cv_json_stream_open(&json, "findings", '[');
	cv_vec_each(finding, &report->check->findings)
		cv_json_stream_put(&json, NULL, finding_record(finding));
	cv_json_stream_close(&json, ']');
	cv_json_stream_close(&json, '}');
	return 0;
}
