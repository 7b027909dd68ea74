#include <string.h>

#include "formats/container/ld_cache.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_system system = { 0 };
	struct cv_error err;

	if (cv_ld_cache_read(&system, &arena, (struct cv_slice){ data, size }, &err) < 0 && system.ld_cache.count)
		__builtin_trap();
	cv_vec_each(library, &system.ld_cache) {
		if (strlen(library->soname) >= size || strlen(library->path) >= size)
			__builtin_trap();
	}
	return 0;
}
