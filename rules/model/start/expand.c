/* From words to their values. A field is built as a pattern, in which what was quoted is escaped. */
#include <fnmatch.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"
#include "rules/model/start/shell.h"

#define PATTERN_SIGNS "*?[]\\"

struct fields {
	struct cv_shell *shell;
	bool splits;
	bool is_begun; /* the field at hand counts, even if it is empty */
	bool is_pattern;
	struct cv_buffer field;
	cv_strings done;
};

static void cv_fields_cleanup(struct fields *fields)
{
	cv_buffer_deinit(&fields->field);
}

bool cv_shell_matches(struct cv_shell *shell, const char *pattern, const char *text, int flags)
{
	return cv_shell_spend(shell, strlen(pattern) * (strlen(text) + 1) / 8) && fnmatch(pattern, text, flags) == 0;
}

static const char *unescape(struct cv_shell *shell, const char *pattern)
{
	char *text = cv_arena_string(shell->arena, pattern);
	char *to = text;

	for (; *pattern; pattern++) {
		pattern += *pattern == '\\' && pattern[1];
		*to++ = *pattern;
	}
	*to = '\0';
	return text;
}

static void end_field(struct fields *fields)
{
	struct cv_shell *shell = fields->shell;
	const char *pattern = cv_buffer_text(&fields->field);
	size_t before = fields->done.count;

	if (fields->is_pattern && cv_value_is_known(pattern))
		cv_shell_glob(shell, pattern, &fields->done);
	if (fields->is_begun && fields->done.count == before && cv_shell_spend(shell, 32))
		cv_vec_push(shell->arena, &fields->done, unescape(shell, pattern));
	cv_buffer_resize(&fields->field, 0);
	fields->is_begun = fields->is_pattern = false;
}

static void add_text(struct fields *fields, const char *text, bool is_quoted, bool may_split)
{
	const char *separators = may_split && fields->splits ? cv_shell_get(fields->shell, "IFS") ?: " \t\n" : "";

	if (!cv_shell_spend(fields->shell, 1 + strlen(text) * (2 + strlen(separators) / 16)))
		text = CV_UNKNOWN;
	fields->is_begun |= is_quoted;
	for (; *text; text++) {
		if (strchr(separators, *text)) {
			end_field(fields);
			continue;
		}
		if (*text == '\\' || (is_quoted && strchr(PATTERN_SIGNS, *text)))
			cv_buffer_puts(&fields->field, "\\");
		cv_buffer_append(&fields->field, text, 1);
		fields->is_begun = true;
		fields->is_pattern |=
			!is_quoted && (*text == '*' || *text == '?' || (*text == '[' && strchr(text, ']')));
	}
}

static const char *special_value(struct cv_shell *shell, const char *name)
{
	const struct cv_shell_state *state = &shell->state;
	const char *digits = name;
	uint64_t number;

	if (cv_text_number(&digits, &number) && number > state->arguments.count)
		return state->arguments.count && !cv_value_is_known(cv_word_at(state->arguments, 0)) ? CV_UNKNOWN :
												       NULL;
	if (digits != name)
		return number ? cv_word_at(state->arguments, number - 1) : state->program;
	if (strcmp(name, "#") == 0 && cv_value_is_known(cv_word_at(state->arguments, 0)))
		return cv_arena_printf(shell->arena, "%zu", state->arguments.count);
	if (strcmp(name, "?") == 0 && state->status == CV_STATUS_OK)
		return "0";
	if (strcmp(name, "-") == 0)
		return state->is_interactive ? "hi" : "h";
	if (strcmp(name, "PWD") == 0)
		return state->directory;
	if (strcmp(name, "BASH_SOURCE") == 0 && !state->is_dash)
		return shell->context.place.script;
	if (strchr("#?$!", *name) || strcmp(name, "RANDOM") == 0 || strcmp(name, "HOSTNAME") == 0)
		return CV_UNKNOWN;
	return cv_shell_get(shell, name) ?: state->has_unknown_variables && *name != '_' ? CV_UNKNOWN : NULL;
}

/* None when it is not set. Of an array, only the first element can be known. */
static cv_strings values_of(struct cv_shell *shell, const struct cv_word_part *part)
{
	cv_strings values = { 0 };

	if (*part->text == '@' || *part->text == '*')
		return shell->state.arguments;

	const char *value = strcmp(part->index ?: "0", "0") == 0 ? special_value(shell, part->text) : CV_UNKNOWN;

	if (value)
		cv_vec_push(shell->arena, &values, value);
	return values;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the parser lets words be. */
static void add_word(struct fields *fields, const cv_word *word, bool is_operand);

static const char *expand_pattern(struct cv_shell *shell, const cv_word *word)
{
	CV_AUTO(fields) struct fields fields = { .shell = shell };

	add_word(&fields, word, false);
	return cv_buffer_finish(&fields.field, shell->arena);
}

const char *cv_shell_expand_text(struct cv_shell *shell, const cv_word *word)
{
	return unescape(shell, expand_pattern(shell, word));
}

/* ${value#pattern} and its three relatives. */
static const char *trim(struct cv_shell *shell, const char *value, const struct cv_word_part *part)
{
	const char *pattern = expand_pattern(shell, &part->operand);
	bool from_start = part->operation[0] == '#';
	bool is_greedy = part->operation[1];
	size_t length = strlen(value);
	char *copy = cv_arena_string(shell->arena, value);

	for (size_t i = 0; i <= length; i++) {
		size_t cut = from_start == is_greedy ? length - i : i;

		if (!cv_value_is_known(value) || !cv_value_is_known(pattern) || !cv_shell_spend(shell, length / 8))
			return CV_UNKNOWN;
		copy[cut] = '\0';
		if (cv_shell_matches(shell, pattern, from_start ? copy : value + cut, 0))
			return from_start ? value + cut : copy;
		copy[cut] = value[cut];
	}
	return value;
}

static void add_values(struct fields *fields, const struct cv_word_part *part, const cv_strings *values)
{
	bool is_list = fields->splits && *part->text == '@';

	fields->is_begun |= part->is_quoted && !is_list;
	for (size_t i = 0; i < values->count && cv_shell_spend(fields->shell, 0); i++) {
		const char *value = values->items[i];

		if (i && is_list)
			end_field(fields);
		else if (i)
			add_text(fields, " ", part->is_quoted, !part->is_quoted);
		if (part->operation && strchr("#%", *part->operation))
			value = trim(fields->shell, value, part);
		add_text(fields, value, part->is_quoted, !part->is_quoted);
	}
}

static void add_variable(struct fields *fields, const struct cv_word_part *part)
{
	struct cv_shell *shell = fields->shell;
	const char *operation = part->operation ?: "";
	cv_strings values = values_of(shell, part);
	bool is_missing = !values.count || (*operation == ':' && !*values.items[0]);
	char sign = operation[*operation == ':'];

	if (part->index && shell->state.is_dash && !shell->context.is_stand_in) {
		shell->state.status = cv_shell_fail(
			shell, (struct cv_start_failure){ .error = CV_START_NEEDS_BASH,
							  .subject = cv_arena_printf(shell->arena, "${%s[%s]}",
										     part->text, part->index) });
		shell->state.flow = CV_FLOW_EXIT;
	}
	if (sign == '+' || (sign == '-' && is_missing)) {
		fields->is_begun |= part->is_quoted;
		if (is_missing == (sign == '-'))
			add_word(fields, &part->operand, true);
	} else {
		/* What a script demands with "?" is meant to come with "docker run". */
		if (is_missing && (sign == '=' || sign == '?')) {
			cv_shell_set(shell, part->text,
				     sign == '=' ? cv_shell_expand_text(shell, &part->operand) : CV_UNKNOWN);
			values = values_of(shell, part);
		}
		add_values(fields, part, &values);
	}
}

static const char *output_of(struct cv_shell *shell, const struct cv_statement *command)
{
	struct cv_shell_state parent = cv_shell_fork(shell);
	struct cv_shell_context context = shell->context;
	size_t hidden = shell->hidden.count;

	shell->state.output = "";
	shell->context.is_tested = shell->context.ignores_errors = true;
	cv_shell_follow(shell, command);
	cv_shell_reveal(shell, hidden);

	const char *output = shell->state.output;
	size_t length = strlen(output);

	shell->context = context;
	shell->state.output = parent.output;
	cv_shell_wait(shell, &parent);
	while (length && output[length - 1] == '\n')
		length--;
	return cv_arena_copy(shell->arena, output, length);
}

static void add_word(struct fields *fields, const cv_word *word, bool is_operand)
{
	cv_vec_each(part, word) {
		if (!cv_shell_spend(fields->shell, 16) || part->kind == CV_PART_OPAQUE)
			add_text(fields, CV_UNKNOWN, true, false);
		else if (part->kind == CV_PART_TEXT)
			add_text(fields, part->text, part->is_quoted, is_operand && !part->is_quoted);
		else if (part->kind == CV_PART_OUTPUT)
			add_text(fields, output_of(fields->shell, part->command), part->is_quoted, !part->is_quoted);
		else
			add_variable(fields, part);
	}
}
/* NOLINTEND(misc-no-recursion) */

cv_strings cv_shell_expand(struct cv_shell *shell, const cv_word *words, size_t count)
{
	CV_AUTO(fields) struct fields fields = { .shell = shell, .splits = true };

	for (size_t i = 0; i < count; i++) {
		add_word(&fields, &words[i], false);
		end_field(&fields);
	}
	return fields.done;
}

enum cv_status cv_shell_expand_match(struct cv_shell *shell, const cv_word *word, const char *text)
{
	const char *pattern = expand_pattern(shell, word);

	if (strcmp(pattern, "*") == 0)
		return CV_STATUS_OK;
	if (!cv_value_is_known(pattern) || !cv_value_is_known(text))
		return CV_STATUS_UNKNOWN;
	return cv_status_of(cv_shell_matches(shell, pattern, text, 0));
}
