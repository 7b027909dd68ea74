#include "formats/base/config.h"

#include <string.h>

#include "tests/unit/unit.h"

static int parse(struct cv_arena *arena, const char *text, size_t size, const struct cv_config **out,
		 struct cv_error *err)
{
	return cv_config_parse(arena, (struct cv_slice){ (const uint8_t *)text, size }, out, err);
}

static const struct cv_config *parsed(struct cv_arena *arena, const char *text)
{
	const struct cv_config *top;
	struct cv_error err;

	assert_int_equal(parse(arena, text, strlen(text), &top, &err), 0);
	return top;
}

CV_TEST(places_count_lines_of_any_ending_and_characters_of_any_width)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_config *top = parsed(&arena, "\xef\xbb\xbf{\r\n/* a\rb */\n\"\xc3\xa9\": [1, 2.30]}");
	const struct cv_config *list = cv_config_get(top, "\xc3\xa9");
	const struct cv_config *second = list->items.items[1];

	assert_int_equal(top->place.column, 1);
	assert_int_equal(list->key_place.line, 4);
	assert_int_equal(second->place.column, 10);
	assert_string_equal(second->text, "2.30");
}

CV_TEST(escapes_and_utf16_give_utf8)
{
	static const char wide[] = "\xff\xfe\"\0\x3d\xd8\x00\xde\xac\x20\"\0";
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_config *top;
	struct cv_error err;

	assert_string_equal(parsed(&arena, "\"\\uD83D\\ude00\\u20ac\\u00e9\\n\\/\\\\ // # \"")->text,
			    "\xf0\x9f\x98\x80\xe2\x82\xac\xc3\xa9\n/\\ // # ");
	assert_int_equal(parse(&arena, wide, sizeof(wide) - 1, &top, &err), 0);
	assert_string_equal(top->text, "\xf0\x9f\x98\x80\xe2\x82\xac");
}

CV_TEST(faults_are_refused_with_their_place)
{
	static const char *const faults[][2] = {
		{ "[1 2]", "line 1, column 4: expected a comma or ], found 2" },
		{ "[1,,]", "line 1, column 4: expected a value (text goes in double quotes), found ," },
		{ "{a: 1}", "line 1, column 2: expected a key in double quotes, found a" },
		{ "{\"a\" 1}", "line 1, column 6: expected a colon, found 1" },
		{ "{} {}", "line 1, column 4: expected the end of the file, found {" },
		{ "\n \"a\nb\"", "line 2, column 2: this string is not closed on its line" },
		{ "1 /* a", "line 1, column 3: this comment is never closed" },
		{ "\"C:\\users\"",
		  "line 1, column 4: not a valid escape; write a backslash as \\\\, and paths with /" },
		{ "\"\\u0000\"", "line 1, column 2: not a valid escape; write a backslash as \\\\, and paths with /" },
		{ "\"\\ud800\"", "line 1, column 2: not a valid escape; write a backslash as \\\\, and paths with /" },
	};
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_config *top;
	struct cv_error err;

	for (size_t i = 0; i < CV_COUNT(faults); i++) {
		assert_int_equal(parse(&arena, faults[i][0], strlen(faults[i][0]), &top, &err), CV_EUSAGE);
		assert_string_equal(err.message, faults[i][1]);
	}
	assert_int_equal(parse(&arena, "{} \0x", 5, &top, &err), CV_EUSAGE);
	assert_string_equal(err.message, "line 1, column 4: a NUL byte: this is not a text file");
}

CV_TEST(a_file_that_is_cut_anywhere_is_refused)
{
	static const char whole[] = "{\"a\": [1, \"\\u00e9\", true], /* b */ \"c\": {\"d\": null}}";
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_config *top;
	struct cv_error err;

	for (size_t size = 0; size < sizeof(whole); size++)
		assert_int_equal(parse(&arena, whole, size, &top, &err), size == sizeof(whole) - 1 ? 0 : CV_EUSAGE);
}

CV_TEST(deep_nesting_is_refused_before_the_stack_ends)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	char *text = memset(cv_arena_alloc(&arena, CV_MIB, 1), '[', CV_MIB);
	const struct cv_config *top;
	struct cv_error err;

	assert_int_equal(parse(&arena, text, CV_MIB, &top, &err), CV_EUSAGE);
	assert_string_equal(err.message, "line 1, column 65: nested more than 64 levels deep");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(places_count_lines_of_any_ending_and_characters_of_any_width),
		cmocka_unit_test(escapes_and_utf16_give_utf8),
		cmocka_unit_test(faults_are_refused_with_their_place),
		cmocka_unit_test(a_file_that_is_cut_anywhere_is_refused),
		cmocka_unit_test(deep_nesting_is_refused_before_the_stack_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
