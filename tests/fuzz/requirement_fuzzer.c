/* An image's environment, one variable on each line, judged on targets of every kind. */
#include "rules/model/start/requirement.h"

#include <assert.h>
#include <string.h>

#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct cv_target targets[] = {
		{ .sm = 90, .gpu_class = "datacenter", .cuda = { { 12, 2 }, 2 }, .driver = { { 535, 104 }, 2 } },
		{ .sm = 89, .gpu_class = "geforce", .cuda = { { 12, 4 }, 2 } },
		{ .sm = 87, .jetpack = "6.2", .cuda = { { 12, 6 }, 2 } },
	};
	static const struct cv_target unsaid;
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_image image = { .env = cv_strings_split(&arena, cv_arena_copy(&arena, data, size), "\n") };
	cv_requirements requirements = cv_requirements_of(&arena, &image, NULL);

	cv_vec_each(requirement, &requirements) {
		const char *culprit = NULL;

		assert(cv_requirement_test(&arena, requirement->expression, &unsaid, &culprit) != CV_REQUIREMENT_FAILS);
		for (size_t i = 0; i < CV_COUNT(targets); i++) {
			if (cv_requirement_test(&arena, requirement->expression, &targets[i], &culprit))
				assert(strstr(requirement->expression, culprit));
		}
	}
	return 0;
}
