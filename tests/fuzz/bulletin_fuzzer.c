#include <assert.h>

#include "rules/component/standing.h"
#include "tests/fuzz/fuzzer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_advisories advisories = { 0 };
	struct cv_file file = { 0 };

	cv_advisories_add(&advisories, &arena, "1.json", (struct cv_slice){ data, size });
	assert(!advisories.bulletins == !advisories.newest_date);
	cv_vec_each(each, &advisories.list) {
		const struct cv_advisory *advisory = *each;
		struct cv_component component = { advisory->component->name, cv_version_of(12, 4), .file = &file };

		assert(advisory->cve && advisory->score <= 10);
		for (size_t system = 0; system < CV_SYSTEM_FAMILIES; system++) {
			if (cv_version_known(advisory->fixed[system].version))
				assert(cv_standing_of(&component, advisory->fixed[system]) >= CV_STANDING_FIXED &&
				       *cv_fixed_release_text(&arena, advisory->component, advisory->fixed[system]));
		}
	}
	return 0;
}
