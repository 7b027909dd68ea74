#include "scanner/report/sbom/license.h"

#include <string.h>
#include <strings.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"

#define LONGEST_EXPRESSION 1024

static const struct license_row {
	const char *id;
	const char *kind;
	const char *also;
} rows[] = {
#include "rules/data/licenses.inc"
};

static bool same_word(const char *word, size_t length, const char *other)
{
	return strlen(other) == length && strncasecmp(word, other, length) == 0;
}

static const char *find_id(const char *word, size_t length, const char *kind)
{
	for (size_t i = 0; i < CV_COUNT(rows); i++) {
		if (rows[i].id && same_word(word, length, rows[i].id) && cv_text_equal(rows[i].kind, kind))
			return rows[i].id;
	}
	return NULL;
}

static const char *find_by_other_name(const char *text)
{
	for (size_t i = 0; i < CV_COUNT(rows); i++) {
		for (const char *name = rows[i].also; name && *name; name += strspn(name, "|")) {
			size_t length = strcspn(name, "|");

			if (same_word(name, length, text))
				return rows[i].id;
			name += length;
		}
	}
	return NULL;
}

/* What the grammar of SPDX 2.3, annex D, allows next. */
enum state { WANTS_LICENSE, AFTER_LICENSE, WANTS_EXCEPTION, AFTER_TERM };

struct parser {
	enum state state;
	size_t depth;
};

/* The right spelling of @word; NULL if it may not stand here. */
static const char *accept_word(struct parser *parser, const char *word, size_t length)
{
	enum state state = parser->state;

	if (state == WANTS_LICENSE && *word == '(') {
		parser->depth++;
		return "(";
	}
	if (state == WANTS_LICENSE || state == WANTS_EXCEPTION) {
		parser->state = state == WANTS_LICENSE ? AFTER_LICENSE : AFTER_TERM;
		return find_id(word, length, state == WANTS_LICENSE ? "license" : "exception");
	}
	if (*word == ')' && parser->depth) {
		*parser = (struct parser){ AFTER_TERM, parser->depth - 1 };
		return ")";
	}
	if (state == AFTER_LICENSE && same_word(word, length, "WITH")) {
		parser->state = WANTS_EXCEPTION;
		return " WITH ";
	}
	parser->state = WANTS_LICENSE;
	return same_word(word, length, "AND") ? " AND " : same_word(word, length, "OR") ? " OR " : NULL;
}

const char *cv_license_expression(struct cv_arena *arena, const char *text)
{
	CV_AUTO(buffer) struct cv_buffer expression = { 0 };
	struct parser parser = { WANTS_LICENSE, 0 };
	const char *named = find_by_other_name(text);

	if (named || strlen(text) > LONGEST_EXPRESSION)
		return named;
	for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
		size_t length = strcspn(text, " ()") ?: 1;
		const char *word = accept_word(&parser, text, length);

		if (!word)
			return NULL;
		cv_buffer_puts(&expression, word);
		text += length;
	}
	if (parser.depth || parser.state == WANTS_LICENSE || parser.state == WANTS_EXCEPTION)
		return NULL;
	return cv_buffer_finish(&expression, arena);
}
