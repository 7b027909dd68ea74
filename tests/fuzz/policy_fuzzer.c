#include "rules/policy/policy.h"

#include <assert.h>
#include <stdlib.h>

#include "formats/base/text.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(inventory) struct cv_inventory inventory = { 0 };
	struct cv_arena *arena = &inventory.arena;
	struct cv_input input = { .path = "demo.whl", .size = CV_MIB };
	struct cv_check_result result = { 0 };
	struct cv_policy policy = { 0 };
	struct cv_limits limits = cv_limits_default();
	struct cv_settings settings = { .limits = &limits };
	struct cv_overview overview;
	struct cv_error err;

	if (cv_policy_read(&policy, arena, "policy.json", (struct cv_slice){ data, size }, &err) < 0) {
		assert(err.code == CV_EUSAGE && cv_text_starts(err.message, "policy.json: line "));
		return 0;
	}
	cv_vec_push(arena, &inventory.inputs, &input);
	if (cv_overview_init(&overview, arena, &inventory, &settings, &err) < 0)
		abort();
	cv_policy_require(&policy, arena, &overview, &result);
	cv_policy_waive(&policy, arena, &inventory, &result);
	cv_check_result_conclude(&result, &inventory);
	return 0;
}
