/* A package's licence. Whatever it says, the expression that is made of it must read as itself. */
#include <string.h>

#include "scanner/report/sbom/license.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const char *text = cv_arena_copy(&arena, data, size);

	for (int is_distro = 0; is_distro < 2; is_distro++) {
		const char *expression = cv_license_of(&arena, text, is_distro).expression;

		if (expression && strlen(expression) < 2000 &&
		    strcmp(cv_license_of(&arena, expression, false).expression, expression) != 0)
			__builtin_trap();
	}
	return 0;
}
