#include <ctype.h>
#include <string.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"
#include "formats/shell/parser.h"

#define WORD_ENDS " \t\n;&|<>()"
#define SPECIAL_NAMES "@*#?$!-0123456789"

size_t cv_shell_name_length(const char *text)
{
	size_t length = 0;

	while (text[length] == '_' || (length ? isalnum : isalpha)((unsigned char)text[length]))
		length++;
	return length;
}

const char *cv_word_plain(const cv_word *word)
{
	return word->count == 1 && word->items[0].kind == CV_PART_TEXT && !word->items[0].is_quoted ?
		       word->items[0].text :
		       NULL;
}

static struct cv_word_part *add_part(struct cv_shell_parser *parser, cv_word *word, enum cv_word_part_kind kind,
				     bool is_quoted)
{
	if (!word->count)
		cv_vec_reserve(parser->arena, word, 1);
	cv_vec_push(parser->arena, word, ((struct cv_word_part){ .kind = kind, .is_quoted = is_quoted }));
	return &word->items[word->count - 1];
}

static const char *take_text(struct cv_shell_parser *parser, size_t length)
{
	parser->at += length;
	return cv_arena_copy(parser->arena, parser->at - length, length);
}

static void add_text(struct cv_shell_parser *parser, cv_word *word, size_t length, bool is_quoted)
{
	add_part(parser, word, CV_PART_TEXT, is_quoted)->text = take_text(parser, length);
}

static void close_with(struct cv_shell_parser *parser, const char *text)
{
	if (!cv_shell_parser_take(parser, text))
		cv_shell_parser_fail(parser);
}

void cv_shell_skip_brackets(struct cv_shell_parser *parser)
{
	for (size_t open = 0; *parser->at;) {
		char next = *parser->at++;

		open += next == '(';
		if (next == ')' && --open == 0)
			return;
	}
	cv_shell_parser_fail(parser);
}

/* NOLINTBEGIN(misc-no-recursion): cv_shell_parser_descend bounds it. */
static void read_parts(struct cv_shell_parser *parser, cv_word *word, const char *ends, bool is_quoted);

static size_t parameter_length(const char *text, bool in_braces)
{
	if (in_braces && isdigit((unsigned char)*text))
		return strspn(text, "0123456789");
	return cv_shell_name_length(text) ?: *text && strchr(SPECIAL_NAMES, *text);
}

static void read_braced(struct cv_shell_parser *parser, struct cv_word_part *part)
{
	static const char *const operations[] = { ":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%" };

	if (parser->at[0] == '#' && parser->at[1] != '}' && cv_shell_parser_take(parser, "#"))
		part->kind = CV_PART_OPAQUE;
	part->text = take_text(parser, parameter_length(parser->at, true));
	if (cv_shell_parser_take(parser, "[")) {
		part->index = take_text(parser, strcspn(parser->at, "]"));
		close_with(parser, "]");
	}
	for (size_t i = 0; i < CV_COUNT(operations) && !part->operation; i++)
		part->operation = cv_shell_parser_take(parser, operations[i]) ? operations[i] : NULL;
	if (!part->operation && *parser->at != '}')
		part->kind = CV_PART_OPAQUE;

	/* A pattern stays one even where the whole is in quotes. */
	read_parts(parser, &part->operand, "}", part->is_quoted && !strpbrk(part->operation ?: "", "#%"));
	close_with(parser, "}");
}

static void read_dollar(struct cv_shell_parser *parser, cv_word *word, bool is_quoted)
{
	size_t name = parameter_length(parser->at + 1, false);

	if (cv_text_starts(parser->at, "$((")) {
		parser->at++;
		cv_shell_skip_brackets(parser);
		add_part(parser, word, CV_PART_OPAQUE, is_quoted);
	} else if (cv_shell_parser_take(parser, "$(")) {
		add_part(parser, word, CV_PART_OUTPUT, is_quoted)->command = cv_shell_parse_list(parser);
		close_with(parser, ")");
	} else if (cv_shell_parser_take(parser, "${")) {
		read_braced(parser, add_part(parser, word, CV_PART_VARIABLE, is_quoted));
	} else if (!is_quoted && cv_shell_parser_take(parser, "$'")) {
		while (*parser->at && *parser->at != '\'')
			parser->at += 1 + (parser->at[0] == '\\' && parser->at[1]);
		close_with(parser, "'");
		add_part(parser, word, CV_PART_OPAQUE, true);
	} else if (name) {
		parser->at++;
		add_part(parser, word, CV_PART_VARIABLE, is_quoted)->text = take_text(parser, name);
	} else {
		add_text(parser, word, 1, is_quoted);
	}
}

static void read_backquoted(struct cv_shell_parser *parser, cv_word *word, bool is_quoted)
{
	CV_AUTO(buffer) struct cv_buffer text = { 0 };

	for (; *parser->at && *parser->at != '`'; parser->at++) {
		parser->at += parser->at[0] == '\\' && parser->at[1] && strchr("`$\\", parser->at[1]);
		cv_buffer_append(&text, parser->at, 1);
	}
	close_with(parser, "`");

	const char *start = cv_buffer_text(&text);
	struct cv_shell_parser inner = { parser->arena, start, start, parser->line, parser->depth, false, { 0 } };

	add_part(parser, word, CV_PART_OUTPUT, is_quoted)->command = cv_shell_parse_list(&inner);
	if (inner.failed || *inner.at)
		cv_shell_parser_fail(parser);
}

static void read_escape(struct cv_shell_parser *parser, cv_word *word, bool is_quoted)
{
	if (cv_shell_parser_take(parser, "\\\n"))
		return;
	parser->at += parser->at[1] && (!is_quoted || strchr("$`\"\\", parser->at[1]));
	add_text(parser, word, 1, true);
}

static void read_text(struct cv_shell_parser *parser, cv_word *word, const char *ends, bool is_quoted)
{
	const char *at = parser->at;
	size_t length = 1;

	while (at[length] && !strchr(ends, at[length]) && !strchr("$`\\\"'", at[length]))
		length++;

	const char *brace = is_quoted ? NULL : memchr(at, '{', length);
	size_t rest = brace ? length - (size_t)(brace - at) : 0;

	if (brace && (memchr(brace, ',', rest) || memmem(brace, rest, "..", 2)))
		add_part(parser, word, CV_PART_OPAQUE, false);
	add_text(parser, word, length, is_quoted);
}

static void read_parts(struct cv_shell_parser *parser, cv_word *word, const char *ends, bool is_quoted)
{
	for (cv_shell_parser_descend(parser); *parser->at && !strchr(ends, *parser->at);) {
		size_t before = word->count;

		if (*parser->at == '$') {
			read_dollar(parser, word, is_quoted);
		} else if (*parser->at == '\\') {
			read_escape(parser, word, is_quoted);
		} else if (cv_shell_parser_take(parser, "`")) {
			read_backquoted(parser, word, is_quoted);
		} else if (cv_shell_parser_take(parser, "\"")) {
			read_parts(parser, word, "\"", true);
			if (word->count == before)
				add_text(parser, word, 0, true);
			close_with(parser, "\"");
		} else if (!is_quoted && cv_shell_parser_take(parser, "'")) {
			add_text(parser, word, strcspn(parser->at, "'"), true);
			close_with(parser, "'");
		} else {
			read_text(parser, word, ends, is_quoted);
		}
	}
	parser->depth--;
}

cv_word cv_shell_parse_word(struct cv_shell_parser *parser)
{
	cv_word word = { 0 };

	if (cv_text_starts(parser->at, "<(") || cv_text_starts(parser->at, ">(")) {
		parser->at += 2;
		cv_shell_parse_list(parser);
		close_with(parser, ")");
		add_part(parser, &word, CV_PART_OPAQUE, true);
	} else if (parser->at[0] == '~' && strchr("/" WORD_ENDS, parser->at[1])) {
		parser->at++;
		add_part(parser, &word, CV_PART_VARIABLE, true)->text = "HOME";
	}
	read_parts(parser, &word, WORD_ENDS, false);
	return word;
}
/* NOLINTEND(misc-no-recursion) */
