/* Whatever target a file gives can be written, and reads back as the same. */
#include <assert.h>
#include <string.h>

#include "formats/base/text.h"
#include "rules/target/file.h"
#include "tests/fuzz/fuzzer.h"

static struct cv_slice rewrite(struct cv_arena *arena, const struct cv_target *target)
{
	struct cv_buffer text = { 0 };

	cv_target_file_write(target, &text);

	size_t size = text.size;

	return (struct cv_slice){ (const uint8_t *)cv_buffer_finish(&text, arena), size };
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	cv_targets first = { 0 };
	cv_targets second = { 0 };
	struct cv_error err;

	if (cv_target_file_read(&first, &arena, "t.json", (struct cv_slice){ data, size }, &err) < 0) {
		assert(err.code == CV_EUSAGE && cv_text_starts(err.message, "t.json: line "));
		return 0;
	}

	int status = cv_target_file_read(&second, &arena, "t.json", rewrite(&arena, first.items), &err);

	assert(status == 0);
	assert(strcmp(cv_target_summary(first.items, &arena), cv_target_summary(second.items, &arena)) == 0);
	assert(first.items->libraries.count == second.items->libraries.count);
	return 0;
}
