#include "formats/package/fields.h"

#include <string.h>
#include <strings.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"

static size_t line_length(const char *line)
{
	return strcspn(line, "\r\n");
}

static const char *next_line(const char *line)
{
	line += line_length(line);
	line += *line == '\r';
	return line + (*line == '\n');
}

static const char *read_value(struct cv_arena *arena, const char *start, const char *joint,
			      struct cv_metadata_field *field)
{
	CV_AUTO(buffer) struct cv_buffer value = { 0 };
	const char *line = next_line(start);

	cv_buffer_append(&value, start, line_length(start));
	for (; *line == ' ' || *line == '\t'; line = next_line(line)) {
		const char *more = line + (*joint ? strspn(line, " \t") : 1);

		cv_buffer_puts(&value, joint);
		cv_buffer_append(&value, more, line_length(more));
		field->is_folded = true;
	}
	field->value = cv_text_trim(arena, cv_buffer_text(&value), value.size);
	return line;
}

cv_fields cv_fields_read(struct cv_arena *arena, const char **text, const char *joint)
{
	const char *line = *text;
	cv_fields fields = { 0 };

	while (*line && (line_length(line) || !fields.count)) {
		const char *colon = memchr(line, ':', line_length(line));

		if (!colon || *line == '#') {
			line = next_line(line);
			continue;
		}

		struct cv_metadata_field *field = cv_vec_add(arena, &fields);

		field->name = cv_text_trim(arena, line, (size_t)(colon - line));
		line = read_value(arena, colon + 1, joint, field);
	}
	*text = line;
	return fields;
}

const struct cv_metadata_field *cv_fields_find(const cv_fields *fields, const char *name)
{
	cv_vec_each(field, fields) {
		if (strcasecmp(field->name, name) == 0)
			return field;
	}
	return NULL;
}

const char *cv_fields_get(struct cv_arena *arena, const cv_fields *fields, const char *name)
{
	const struct cv_metadata_field *field = cv_fields_find(fields, name);

	return field && *field->value ? cv_arena_string(arena, field->value) : NULL;
}

cv_strings cv_fields_all(struct cv_arena *arena, const cv_fields *fields, const char *name)
{
	cv_strings values = { 0 };

	cv_vec_each(field, fields) {
		if (strcasecmp(field->name, name) == 0 && *field->value)
			cv_vec_push(arena, &values, cv_arena_string(arena, field->value));
	}
	return values;
}
