#include "rules/gpu/kernel_name.h"

#include <assert.h>
#include <string.h>

#include "tests/fuzz/fuzzer.h"

/* "(anonymous namespace)::" for "10_GLOBAL__N_" is the most that a name grows. */
#define MOST_GROWTH 3

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const char *name = cv_kernel_name(&arena, cv_arena_copy(&arena, data, size));

	assert(strlen(name) <= MOST_GROWTH * size);
	return 0;
}
