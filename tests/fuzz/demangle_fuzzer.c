#include "formats/base/demangle.h"

#include <assert.h>
#include <string.h>

#include "tests/fuzz/fuzzer.h"

/* "(anonymous namespace)::" for "10_GLOBAL__N_" is the most that a kernel's name grows. */
#define MOST_GROWTH 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const char *mangled = cv_arena_copy(&arena, data, size);
	const char *symbol = cv_demangle_symbol(&arena, mangled);

	assert(strlen(cv_demangle_kernel(&arena, mangled)) <= MOST_GROWTH * size);
	assert(symbol == mangled || strlen(symbol) <= CV_LONGEST_DEMANGLED);
	return 0;
}
