/* What is typed after --target, --sm, --driver and --glibc: here, one line each. */
#include <assert.h>

#include "rules/target/target.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	cv_strings lines = cv_strings_split(&arena, cv_arena_copy(&arena, data, size), "\n");
	const char *words[4] = { 0 };
	cv_targets targets = { 0 };
	struct cv_error err;

	for (size_t i = 0; i < CV_MIN(lines.count, CV_COUNT(words)); i++)
		words[i] = lines.items[i];
	if (words[0] && cv_targets_add_named(&targets, &arena, words[0], &err) < 0)
		assert(err.code == CV_EUSAGE && !targets.count);
	if (cv_targets_add_parts(&targets, &arena, &(struct cv_target_parts){ words[1], words[2], words[3] }, &err) <
	    0) {
		assert(err.code == CV_EUSAGE);
		return 0;
	}
	/* An accepted list that gave no GPU would switch the gate off. */
	assert(!words[1] || targets.count > 0);
	cv_vec_each(target, &targets)
		assert(target->sm && target->name && target->title && *cv_target_summary(target, &arena));
	return 0;
}
