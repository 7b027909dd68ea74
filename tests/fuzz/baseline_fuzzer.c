#include "rules/policy/baseline.h"

#include <assert.h>

#include "tests/fuzz/fuzzer.h"

/* Applies a baseline to its own findings, under another input's name, so that paths are paired too. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(inventory) struct cv_inventory inventory = { 0 };
	struct cv_arena *arena = &inventory.arena;
	struct cv_input input = { .path = "new" };
	struct cv_check_result result = { 0 };
	struct cv_baseline baseline = { 0 };
	struct cv_error err;

	if (cv_baseline_read(&baseline, arena, "baseline.json", (struct cv_slice){ data, size }, &err) < 0) {
		assert(err.code == CV_EUSAGE);
		return 0;
	}
	cv_vec_push(arena, &inventory.inputs, &input);
	cv_vec_each(finding, &baseline.findings) {
		cv_vec_push(arena, &result.findings, *finding);
		result.findings.items[result.findings.count - 1].path =
			cv_arena_printf(arena, "new/%s", finding->path ?: "");
	}
	cv_baseline_apply(&baseline, &inventory, &result);
	return 0;
}
