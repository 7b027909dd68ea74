/* AMD's bundles and code objects, and intermediate code. What is found must lie in order inside the file. */
#include <stdlib.h>

#include "formats/device/readers.h"
#include "tests/fuzz/finder.h"

static void search(struct cv_finder *finder, struct cv_span span)
{
	uint64_t end = 0;

	cv_readers_search(finder);
	cv_vec_each(code, &finder->other_code) {
		if (code->offset < end || code->size > span.size - code->offset)
			abort();
		end = code->offset + code->size;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	with_finder(data, size, search);
	return 0;
}
