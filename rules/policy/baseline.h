/* A baseline is an earlier JSON report of "cuvet check". The findings in it do not fail again unless they got worse. */
#ifndef CV_POLICY_BASELINE_H
#define CV_POLICY_BASELINE_H

#include "formats/base/cursor.h"
#include "rules/checks/finding.h"
#include "rules/diff/pairing.h"

/** Text is as reports show it: see cv_text_printable. */
struct cv_baseline {
	cv_strings inputs;
	cv_strings paths; /* of all binaries, so that one without findings is not mistaken for its namesake */
	CV_VEC(struct cv_finding) findings;
};

/** Fills the zeroed @baseline from @text, the content of the file @path. Fails with CV_EUSAGE and the place. */
CV_MUST_CHECK int cv_baseline_read(struct cv_baseline *baseline, struct cv_arena *arena, const char *path,
				   struct cv_slice text, struct cv_error *err);

/** Waives the findings of @result that @baseline has too. */
void cv_baseline_apply(const struct cv_baseline *baseline, const struct cv_inventory *inventory,
		       struct cv_check_result *result);

#endif
