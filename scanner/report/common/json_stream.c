#include "scanner/report/common/json_stream.h"

#include "formats/base/alloc.h"

static void print_value(FILE *file, cJSON *value)
{
	char *text = cJSON_PrintUnformatted(value);

	/* cJSON also gives up on a record of more than 2 GiB. */
	if (!text)
		cv_alloc_fail();
	fputs(text, file);
	cJSON_free(text);
	cJSON_Delete(value);
}

static void begin_item(struct cv_json_stream *json, const char *key)
{
	if (json->depth)
		fprintf(json->file, "%s\n%*s", json->has_item ? "," : "", 2 * (int)json->depth, "");
	if (key) {
		print_value(json->file, cJSON_CreateString(key));
		fputs(": ", json->file);
	}
	json->has_item = true;
}

void cv_json_stream_open(struct cv_json_stream *json, const char *key, char bracket)
{
	begin_item(json, key);
	fputc(bracket, json->file);
	json->depth++;
	json->has_item = false;
}

void cv_json_stream_close(struct cv_json_stream *json, char bracket)
{
	json->depth--;
	if (json->has_item)
		fprintf(json->file, "\n%*s", 2 * (int)json->depth, "");
	fprintf(json->file, "%c%s", bracket, json->depth ? "" : "\n");
	json->has_item = true;
}

void cv_json_stream_put(struct cv_json_stream *json, const char *key, cJSON *value)
{
	begin_item(json, key);
	print_value(json->file, value);
}
