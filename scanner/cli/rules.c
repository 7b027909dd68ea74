#include <string.h>

#include "formats/base/text.h"
#include "rules/checks/check.h"
#include "scanner/cli/command.h"
#include "scanner/cli/listing.h"
#include "scanner/report/common/json_stream.h"
#include "scanner/report/common/terminal.h"

#define ID_WIDTH 21

/* A shorter text would be found in too many symptoms to mean anything. */
#define SHORTEST_SEARCH 3

/* Between two parts of a symptom, it stands for a name or a number. */
#define GAP "..."

static const struct symptom {
	const char *rule;
	const char *text;
} symptoms[] = {
#include "rules/data/symptoms.inc"
};

typedef CV_VEC(const struct cv_rule *) rule_list;

/* The rule's own symptom, and then its other spellings. */
static cv_strings symptoms_of(struct cv_arena *arena, const struct cv_rule *rule)
{
	cv_strings texts = { 0 };

	if (rule->symptom)
		cv_vec_push(arena, &texts, rule->symptom);
	for (size_t i = 0; i < CV_COUNT(symptoms); i++) {
		if (strcmp(symptoms[i].rule, rule->id) == 0 && !cv_strings_contain(&texts, symptoms[i].text))
			cv_vec_push(arena, &texts, symptoms[i].text);
	}
	return texts;
}

/* Lower-case words with a space on either side of each, so that case, quotes and line breaks do not matter. */
static const char *as_words(struct cv_arena *arena, const char *text)
{
	cv_strings words = cv_strings_split(arena, cv_text_lower(arena, text), " \t\r\n'`\"(),.:;=<>_");

	return cv_arena_printf(arena, " %s ", cv_strings_join(arena, &words, " "));
}

/* Whether @words has the parts of @symptom in their order, with anything where that has a gap. */
static bool contains(struct cv_arena *arena, const char *words, const char *symptom)
{
	while (words && *symptom) {
		const char *gap = strstr(symptom, GAP);
		size_t length = gap ? (size_t)(gap - symptom) : strlen(symptom);
		const char *part = as_words(arena, cv_arena_copy(arena, symptom, length));

		/* The space that ends one part may begin the next. */
		words = strstr(words, part);
		words = words ? words + strlen(part) - 1 : NULL;
		symptom += length + (gap ? strlen(GAP) : 0);
	}
	return words != NULL;
}

/* People paste a whole line of a log, or type the few words that they remember. */
static bool matches(struct cv_arena *arena, const char *words, const char *symptom)
{
	return contains(arena, words, symptom) ||
	       (strlen(words) >= SHORTEST_SEARCH + 2 && strstr(as_words(arena, symptom), words));
}

static bool has_symptom(struct cv_arena *arena, const struct cv_rule *rule, const char *words)
{
	cv_strings texts = symptoms_of(arena, rule);

	cv_vec_each(text, &texts) {
		if (matches(arena, words, *text))
			return true;
	}
	return false;
}

/* Several rules can predict one text. Those whose own symptom it is come first. */
static int find_rules(rule_list *found, struct cv_arena *arena, const char *typed, struct cv_error *err)
{
	const struct cv_rule *named = cv_rule_find(typed);
	const char *words = as_words(arena, typed);
	rule_list others = { 0 };
	cv_strings ids = { 0 };

	for (const struct cv_rule *const *rule = cv_rules; *rule; rule++) {
		cv_vec_push(arena, &ids, (*rule)->id);
		if (named ? *rule == named : !*typed || ((*rule)->symptom && matches(arena, words, (*rule)->symptom)))
			cv_vec_push(arena, found, *rule);
		else if (!named && has_symptom(arena, *rule, words))
			cv_vec_push(arena, &others, *rule);
	}
	cv_vec_each(rule, &others)
		cv_vec_push(arena, found, *rule);
	if (!found->count)
		return cv_error_set(err, CV_EUSAGE, "no rule has the id or the symptom '%.200s'%s", typed,
				    cv_text_suggest(arena, typed, &ids));
	return 0;
}

static void write_json(struct cv_output *out, const rule_list *rules)
{
	struct cv_json_stream json = { .file = out->file };

	cv_json_stream_open(&json, NULL, '{');
	cv_json_stream_put(&json, "schema_version", cJSON_CreateNumber(1));
	cv_json_stream_open(&json, "rules", '[');
	cv_vec_each(rule, rules) {
		cv_strings texts = symptoms_of(out->arena, *rule);
		cJSON *row = cJSON_CreateObject();

		cv_json_add_text(row, "id", (*rule)->id);
		cv_json_add_text(row, "summary", (*rule)->summary);
		cv_json_add_text(row, "explanation", (*rule)->explanation);
		cv_json_add_strings(row, "symptoms", &texts);
		cv_json_stream_put(&json, NULL, row);
	}
	cv_json_stream_close(&json, ']');
	cv_json_stream_close(&json, '}');
}

static void write_list(struct cv_output *out, const rule_list *rules)
{
	cv_vec_each(rule, rules) {
		cv_terminal_print(out, CV_BOLD, "%-*s", ID_WIDTH, (*rule)->id);
		cv_terminal_wrap(out, ID_WIDTH, (*rule)->summary);
	}
	cv_terminal_print(out, CV_DIM,
			  "\n'cuvet rules ID' explains one. Instead of an id, give an error that you met.\n");
}

static void write_explanations(struct cv_output *out, const rule_list *rules)
{
	cv_vec_each(rule, rules) {
		cv_strings texts = symptoms_of(out->arena, *rule);

		if (rule != rules->items)
			cv_terminal_print(out, CV_PLAIN, "\n");
		cv_terminal_print(out, CV_BOLD, "%s: %s\n\n", (*rule)->id, (*rule)->summary);
		cv_terminal_print(out, CV_PLAIN, "  ");
		cv_terminal_wrap(out, 2, (*rule)->explanation);
		if (texts.count)
			cv_terminal_print(out, CV_DIM, "\n  Met as\n");
		cv_vec_each(text, &texts)
			cv_terminal_print(out, CV_PLAIN, "    %s\n", *text);
	}
}

static int run_rules(const struct cv_options *options, struct cv_error *err)
{
	CV_AUTO(destination) struct cv_destination destination = { 0 };
	const char *typed = cv_strings_join(options->arena, &options->arguments, " ");
	rule_list rules = { 0 };
	bool json;

	CV_TRY(find_rules(&rules, options->arena, typed, err));
	CV_TRY(cv_listing_open(&destination, options, &json, err));
	(json ? write_json : *typed ? write_explanations : write_list)(&destination.out, &rules);
	return cv_destination_commit(&destination, err);
}

const struct cv_command cv_command_rules = {
	.name = "rules",
	.bit = CV_FOR_RULES,
	.arguments = "[ID]",
	.most_arguments = SIZE_MAX,
	.summary = "list the rules, or explain one by its id or by an error that you met",
	.formats = "text, json",
	.examples = {
		"cuvet rules",
		"cuvet rules ptx-too-new",
		"cuvet rules 'no kernel image is available'",
	},
	.run = run_rules,
};
