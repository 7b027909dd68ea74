#include "formats/base/json.h"

#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"
#include "formats/base/buffer.h"
#include "formats/base/text.h"

static void *allocate(size_t size)
{
	return cv_alloc_resize(NULL, size, 1);
}

void cv_json_setup(void)
{
	cJSON_InitHooks(&(cJSON_Hooks){ allocate, free });
}

void cv_json_cleanup(cJSON **json)
{
	cJSON_Delete(*json);
}

int cv_json_parse(struct cv_slice text, cJSON **out, struct cv_error *err)
{
	CV_AUTO(buffer) struct cv_buffer copy = { 0 };
	const char *end = NULL;
	size_t line = 1;

	/* The cJSON of Ubuntu 20.04 parses only strings that end in a NUL. */
	cv_buffer_append(&copy, text.data, text.size);

	const char *start = cv_buffer_text(&copy);
	const char *line_start = start;

	*out = cJSON_ParseWithOpts(start, &end, true);
	if (*out && end == start + text.size)
		return 0;
	cJSON_Delete(*out);
	*out = NULL;
	end = end ?: start;
	for (const char *at = start; at < end; at++) {
		if (*at == '\n') {
			line++;
			line_start = at + 1;
		}
	}
	return cv_error_set(err, CV_ECORRUPT, "line %zu, column %zu: not valid JSON", line,
			    (size_t)(end - line_start) + 1);
}

cJSON *cv_json_text(const char *text)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };

	return text ? cJSON_CreateString(cv_text_printable(&scratch, text)) : cJSON_CreateNull();
}

cJSON *cv_json_add(cJSON *parent, const char *key, cJSON *value)
{
	if (key)
		cJSON_AddItemToObject(parent, key, value);
	else
		cJSON_AddItemToArray(parent, value);
	return value;
}

void cv_json_add_text(cJSON *parent, const char *key, const char *text)
{
	cv_json_add(parent, key, cv_json_text(text));
}

void cv_json_add_number(cJSON *parent, const char *key, uint64_t number)
{
	cv_json_add(parent, key, cJSON_CreateNumber((double)number));
}

void cv_json_add_version(cJSON *parent, const char *key, struct cv_version version)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };

	cv_json_add_text(parent, key, cv_version_text(&scratch, version));
}

void cv_json_add_strings(cJSON *parent, const char *key, const cv_strings *strings)
{
	cJSON *array = cv_json_add(parent, key, cJSON_CreateArray());

	cv_vec_each(text, strings)
		cv_json_add_text(array, NULL, *text);
}

const cJSON *cv_json_get(const cJSON *object, const char *key)
{
	return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *cv_json_get_text(const cJSON *object, const char *key)
{
	const cJSON *value = cv_json_get(object, key);

	return value && cJSON_IsString(value) ? value->valuestring : NULL;
}

cv_strings cv_json_get_strings(struct cv_arena *arena, const cJSON *object, const char *key)
{
	const cJSON *array = cv_json_get(object, key);
	cv_strings strings = { 0 };
	const cJSON *item;

	if (!cJSON_IsArray(array))
		return strings;
	cJSON_ArrayForEach(item, array) {
		if (cJSON_IsString(item))
			cv_vec_push(arena, &strings, cv_arena_string(arena, item->valuestring));
	}
	return strings;
}
