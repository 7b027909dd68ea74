/*
 * Reads a JSON document one record at a time, however it is laid out in lines: the outer objects and lists are
 * walked here, and cJSON parses each record. It takes UTF-8, and the UTF-16 that PowerShell's ">" writes.
 */
#ifndef CV_SAVED_JSON_READER_H
#define CV_SAVED_JSON_READER_H

#include "formats/base/encoding.h"
#include "formats/base/json.h"
#include "formats/base/limits.h"
#include "formats/base/stream.h"

struct cv_json_place {
	size_t line;
	size_t column;
};

struct cv_json_reader {
	struct cv_stream *in;
	const struct cv_limits *limits;
	enum cv_encoding encoding;
	uint8_t cut[3]; /* the start of a character that the last read cut */
	size_t cut_size;
	struct cv_buffer block; /* in UTF-8; empty at the end */
	size_t position;
	struct cv_json_place place; /* of the byte at @position */
	uint64_t parsed;	    /* bytes given to cJSON so far */
};

/** Called at the start of a member's value or of an item, which it must consume. @key is NULL for an item. */
typedef int cv_json_visit(void *context, const char *key, struct cv_error *err);

/** Whether @head, the first bytes of a file, starts a JSON object. */
bool cv_json_reader_probe(struct cv_slice head);

CV_MUST_CHECK int cv_json_reader_init(struct cv_json_reader *reader, struct cv_stream *in,
				      const struct cv_limits *limits, struct cv_error *err);
void cv_json_reader_deinit(struct cv_json_reader *reader);
#define cv_json_reader_cleanup cv_json_reader_deinit

/** The first character of what comes next; -1 at the end. */
CV_MUST_CHECK int cv_json_reader_peek(struct cv_json_reader *reader, int *next, struct cv_error *err);

/** Walks the object that comes next if @bracket is '{', or the list if it is '['. */
CV_MUST_CHECK int cv_json_reader_each(struct cv_json_reader *reader, char bracket, cv_json_visit *visit, void *context,
				      struct cv_error *err);

/** Parses the whole of the value that comes next, of up to CV_LIMIT_METADATA bytes. The caller deletes it. */
CV_MUST_CHECK int cv_json_reader_value(struct cv_json_reader *reader, cJSON **out, struct cv_error *err);

/** Fails unless only white space is left. */
CV_MUST_CHECK int cv_json_reader_end(struct cv_json_reader *reader, struct cv_error *err);

#endif
