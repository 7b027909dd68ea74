/* A command line, with a word on each line, as every command reads it. */
#include <assert.h>

#include "scanner/cli/command.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	cv_strings words = cv_strings_split(&arena, cv_arena_copy(&arena, data, size), "\n");
	size_t count = words.count;

	cv_vec_push(&arena, &words, NULL);
	for (const struct cv_command *const *command = cv_commands; *command; command++) {
		struct cv_options options = { .arena = &arena };
		struct cv_error err;

		if (cv_options_parse(&options, (*command)->bit, (char *const *)words.items, &err) < 0)
			assert(err.code == CV_EUSAGE && *err.message);
		else
			assert(options.arguments.count <= count);
	}
	return 0;
}
