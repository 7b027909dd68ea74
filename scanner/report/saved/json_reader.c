#include "scanner/report/saved/json_reader.h"

#include <string.h>

#define BLOCK_SIZE (64 * CV_KIB)
#define END (-1)

static const struct {
	const char *bytes;
	size_t size;
} byte_order_marks[] = {
	[CV_JSON_UTF8] = { "\xef\xbb\xbf", 3 },
	[CV_JSON_UTF16_LITTLE] = { "\xff\xfe", 2 },
	[CV_JSON_UTF16_BIG] = { "\xfe\xff", 2 },
};

/* The size of the byte order mark that @head starts with, if any. */
static size_t detect_encoding(struct cv_slice head, enum cv_json_encoding *encoding)
{
	for (enum cv_json_encoding i = 0; i < CV_COUNT(byte_order_marks); i++) {
		if (cv_slice_has(head, 0, byte_order_marks[i].bytes, byte_order_marks[i].size)) {
			*encoding = i;
			return byte_order_marks[i].size;
		}
	}
	*encoding = CV_JSON_UTF8;
	return 0;
}

/* JSON has characters past ASCII only in strings, where cJSON turns \uXXXX, and pairs of them, into UTF-8. */
static void append_decoded(struct cv_buffer *text, enum cv_json_encoding encoding, const uint8_t *bytes, size_t size)
{
	size_t low = encoding == CV_JSON_UTF16_BIG;

	if (encoding == CV_JSON_UTF8) {
		cv_buffer_append(text, bytes, size);
		return;
	}
	for (size_t i = 0; i + 1 < size; i += 2) {
		unsigned unit = (unsigned)bytes[i + 1 - low] << 8 | bytes[i + low];

		if (unit < 0x80)
			cv_buffer_append(text, &bytes[i + low], 1);
		else
			cv_buffer_printf(text, "\\u%04x", unit);
	}
}

bool cv_json_reader_probe(struct cv_slice head)
{
	CV_AUTO(buffer) struct cv_buffer decoded = { 0 };
	enum cv_json_encoding encoding;
	size_t mark = detect_encoding(head, &encoding);

	if (head.size == mark)
		return false;
	append_decoded(&decoded, encoding, head.data + mark, head.size - mark);

	const char *text = cv_buffer_text(&decoded);

	/* A tar starts with the name of a member, which can be anything, but NULs follow it. */
	if (strlen(text) != decoded.size)
		return false;
	text += strspn(text, " \t\r\n");
	if (*text++ != '{')
		return false;
	text += strspn(text, " \t\r\n");
	return !*text || *text == '"' || *text == '}';
}

int cv_json_reader_init(struct cv_json_reader *reader, struct cv_stream *in, const struct cv_limits *limits,
			struct cv_error *err)
{
	struct cv_slice head;
	uint8_t mark[3];
	size_t size;

	*reader = (struct cv_json_reader){ .in = in, .limits = limits, .place = { 1, 1 } };
	CV_TRY(cv_stream_peek(in, &head, err));
	size = detect_encoding(head, &reader->encoding);
	return size ? cv_stream_read(in, mark, size, &size, err) : 0;
}

void cv_json_reader_deinit(struct cv_json_reader *reader)
{
	cv_buffer_deinit(&reader->block);
}

/* Leaves a byte at the position, unless the document has ended. */
static int fill(struct cv_json_reader *reader, struct cv_error *err)
{
	uint8_t bytes[BLOCK_SIZE];
	size_t size;

	if (reader->position < reader->block.size)
		return 0;
	CV_TRY(cv_stream_read(reader->in, bytes, sizeof(bytes), &size, err));
	reader->position = 0;
	cv_buffer_resize(&reader->block, 0);
	append_decoded(&reader->block, reader->encoding, bytes, size);
	return 0;
}

static void step(struct cv_json_place *place, char byte)
{
	place->line += byte == '\n';
	place->column = byte == '\n' ? 1 : place->column + 1;
}

static void advance(struct cv_json_reader *reader)
{
	step(&reader->place, reader->block.data[reader->position++]);
}

static bool is_space(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

int cv_json_reader_peek(struct cv_json_reader *reader, int *next, struct cv_error *err)
{
	for (;; advance(reader)) {
		CV_TRY(fill(reader, err));
		*next = reader->block.size ? (unsigned char)reader->block.data[reader->position] : END;
		if (*next == END || !is_space((char)*next))
			return 0;
	}
}

static int unexpected(const struct cv_json_reader *reader, int next, const char *wanted, struct cv_error *err)
{
	if (next == END)
		return cv_error_set(err, CV_ETRUNCATED, "line %zu, column %zu: cut short: expected %s",
				    reader->place.line, reader->place.column, wanted);
	return cv_error_set(err, CV_ECORRUPT, "line %zu, column %zu: not valid JSON: expected %s", reader->place.line,
			    reader->place.column, wanted);
}

static int expect(struct cv_json_reader *reader, char byte, const char *wanted, struct cv_error *err)
{
	int next;

	CV_TRY(cv_json_reader_peek(reader, &next, err));
	if (next != byte)
		return unexpected(reader, next, wanted, err);
	advance(reader);
	return 0;
}

/* Enough of JSON to tell where a value ends. */
struct extent {
	size_t depth;
	bool in_string;
	bool escaped;
	bool ended;
};

/* Whether @byte belongs to the value. */
static bool extend(struct extent *extent, char byte)
{
	if (extent->in_string) {
		extent->in_string = extent->escaped || byte != '"';
		extent->escaped = !extent->escaped && byte == '\\';
		extent->ended = !extent->in_string && !extent->depth;
	} else if (byte == '"') {
		extent->in_string = true;
	} else if (byte == '{' || byte == '[') {
		extent->depth++;
	} else if (extent->depth && (byte == '}' || byte == ']')) {
		extent->ended = --extent->depth == 0;
	} else if (!extent->depth && (byte == '}' || byte == ']' || byte == ',' || is_space(byte))) {
		extent->ended = true;
		return false;
	}
	return true;
}

static int capture(struct cv_json_reader *reader, struct cv_buffer *text, struct cv_error *err)
{
	struct extent extent = { 0 };
	size_t line = reader->place.line;

	while (!extent.ended) {
		CV_TRY(fill(reader, err));
		if (!reader->block.size)
			return unexpected(reader, END, "the rest of a value", err);

		size_t start = reader->position;

		while (!extent.ended && reader->position < reader->block.size &&
		       extend(&extent, reader->block.data[reader->position]))
			advance(reader);
		cv_buffer_append(text, reader->block.data + start, reader->position - start);
		if (cv_limits_check(reader->limits, CV_LIMIT_METADATA, text->size, "the size of a record", err) < 0)
			return cv_error_prefix(err, "line %zu", line);
	}
	return 0;
}

int cv_json_reader_value(struct cv_json_reader *reader, cJSON **out, struct cv_error *err)
{
	CV_AUTO(buffer) struct cv_buffer text = { 0 };
	const char *end = NULL;
	int next;

	CV_TRY(cv_json_reader_peek(reader, &next, err));

	struct cv_json_place place = reader->place;

	CV_TRY(capture(reader, &text, err));
	reader->parsed += text.size;

	const char *start = cv_buffer_text(&text);

	*out = cJSON_ParseWithOpts(start, &end, true);
	if (*out && end == start + text.size)
		return 0;
	cJSON_Delete(*out);
	*out = NULL;
	for (const char *at = start; end && at < end; at++)
		step(&place, *at);
	return cv_error_set(err, CV_ECORRUPT, "line %zu, column %zu: not valid JSON", place.line, place.column);
}

static int visit_member(struct cv_json_reader *reader, cv_json_visit *visit, void *context, struct cv_error *err)
{
	CV_AUTO(json) cJSON *key = NULL;
	int next;

	CV_TRY(cv_json_reader_peek(reader, &next, err));
	if (next != '"')
		return unexpected(reader, next, "a key", err);
	CV_TRY(cv_json_reader_value(reader, &key, err));
	CV_TRY(expect(reader, ':', "':'", err));
	return visit(context, key->valuestring, err);
}

int cv_json_reader_each(struct cv_json_reader *reader, char bracket, cv_json_visit *visit, void *context,
			struct cv_error *err)
{
	bool is_object = bracket == '{';
	int next;

	CV_TRY(expect(reader, bracket, is_object ? "an object" : "a list", err));
	for (bool first = true;; first = false) {
		CV_TRY(cv_json_reader_peek(reader, &next, err));
		if (next == (is_object ? '}' : ']'))
			break;
		if (!first)
			CV_TRY(expect(reader, ',', is_object ? "',' or '}'" : "',' or ']'", err));
		CV_TRY(is_object ? visit_member(reader, visit, context, err) : visit(context, NULL, err));
	}
	advance(reader);
	return 0;
}

int cv_json_reader_end(struct cv_json_reader *reader, struct cv_error *err)
{
	int next;

	CV_TRY(cv_json_reader_peek(reader, &next, err));
	return next == END ? 0 : unexpected(reader, next, "the end of the file", err);
}
