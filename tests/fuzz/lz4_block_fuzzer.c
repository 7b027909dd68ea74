/* The LZ4 decoder against liblz4: where both accept a block, they give the same bytes. */
#include <lz4.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"
#include "tests/fuzz/finder.h"

static char expected[256 * CV_KIB];

static void read_block(struct cv_finder *finder, struct cv_span span)
{
	struct cv_slice in = cv_span_slice(span, 0, (size_t)span.size);
	int expected_size = LZ4_decompress_safe((const char *)in.data, expected, (int)in.size, sizeof(expected));
	struct cv_lz4_block block = { .in = span, .history = finder->workspace->lz4_history };
	size_t capacity = 1 + in.size * 7 % 2048;
	CV_AUTO(alloc) uint8_t *piece = cv_alloc(capacity, 1);
	struct cv_error err;
	size_t total = 0;

	for (size_t size = capacity; size == capacity && total <= sizeof(expected); total += size) {
		if (cv_lz4_block_read(&block, piece, capacity, &size, &err) < 0)
			return;
		if (expected_size >= 0 &&
		    (total + size > (size_t)expected_size || memcmp(piece, expected + total, size) != 0))
			abort();
	}
	if (expected_size >= 0 && total != (size_t)expected_size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	with_finder(data, size, read_block);
	return 0;
}
