#include "formats/base/config.h"

#include <assert.h>

#include "formats/base/text.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	const struct cv_config *top;
	struct cv_error err;

	if (cv_config_parse(&arena, (struct cv_slice){ data, size }, &top, &err) < 0) {
		assert(err.code == CV_EUSAGE && cv_text_starts(err.message, "line "));
		return 0;
	}
	cv_vec_each(item, &top->items) {
		if (top->type == CV_CONFIG_OBJECT && (*item)->type != CV_CONFIG_NULL)
			assert(cv_config_get(top, (*item)->key) == *item);
	}
	return 0;
}
