/* An entry of the cache, without its magic and checksum. What the decoder accepts must read back as itself. */
#include <assert.h>

#include "formats/base/buffer.h"
#include "scanner/cache/entry.h"
#include "tests/fuzz/fuzzer.h"

static void append(void *buffer, struct cv_slice bytes)
{
	cv_buffer_append(buffer, bytes.data, bytes.size);
}

static bool rewrite(struct cv_slice bytes, struct cv_buffer *out)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_cached_layer layer = { 0 };

	if (!cv_cache_entry_decode(&layer, &arena, bytes))
		return false;
	cv_cache_entry_encode(&layer, append, out);
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(buffer) struct cv_buffer once = { 0 };
	CV_AUTO(buffer) struct cv_buffer twice = { 0 };

	if (!rewrite((struct cv_slice){ data, size }, &once))
		return 0;

	bool reads_back = rewrite((struct cv_slice){ (const uint8_t *)once.data, once.size }, &twice);

	assert(reads_back && once.size == twice.size && memcmp(once.data, twice.data, once.size) == 0);
	return 0;
}
