/* The parts of the JSON of "cuvet scan" that the JSON of check and diff repeats. */
#ifndef CV_REPORT_JSON_SCAN_H
#define CV_REPORT_JSON_SCAN_H

#include "formats/model/inventory.h"
#include "scanner/report/common/json_stream.h"

/** Opens the document with "schema_version", "report" and "tool". @report is "scan", "check" or "diff". */
void cv_json_scan_begin(struct cv_json_stream *json, const char *report);

/** Each writes one array, under @key. */
void cv_json_scan_inputs(struct cv_json_stream *json, const char *key, const struct cv_inventory *inventory);
void cv_json_scan_unread(struct cv_json_stream *json, const char *key, const struct cv_inventory *inventory);

#endif
