/*
 * Writes a JSON document one record at a time, since a whole report as one cJSON tree takes seven times its size.
 * The outer levels are opened and closed here; each record is a cJSON value on a line of its own.
 */
#ifndef CV_REPORT_JSON_STREAM_H
#define CV_REPORT_JSON_STREAM_H

#include <stdio.h>

#include "formats/base/json.h"

/** Start with only the file set. */
struct cv_json_stream {
	FILE *file;
	unsigned depth;
	bool has_item;
};

/** Opens an object with '{' or an array with '['. @key is NULL at the top and inside an array. */
void cv_json_stream_open(struct cv_json_stream *json, const char *key, char bracket);
void cv_json_stream_close(struct cv_json_stream *json, char bracket);

/** Writes @value and deletes it. */
void cv_json_stream_put(struct cv_json_stream *json, const char *key, cJSON *value);

#endif
