/*
 * What an input may cost. The input has one budget, and each archive or compressed file in it has a share that its
 * own size bounds, so a small bomb in a large image is refused early and by name.
 *
 * Threads spend in no fixed order, but the sum does not depend on the order. So whatever overspends is refused as a
 * whole, and its result is the same for any number of threads.
 */
#ifndef CV_WALK_BUDGET_H
#define CV_WALK_BUDGET_H

#include <stdatomic.h>

#include "formats/base/limits.h"

enum cv_refusal { CV_REFUSAL_NONE, CV_REFUSAL_EXPANSION, CV_REFUSAL_MEMBERS, CV_REFUSAL_METADATA, CV_REFUSAL_FAILURE };

struct cv_budget {
	struct cv_budget *parent; /* NULL for the input's own */
	const struct cv_limits *limits;
	_Atomic uint64_t size; /* of what it is for; a pipe's grows as it is read */
	_Atomic uint64_t expanded;
	_Atomic uint64_t members; /* this and @metadata are limited only in the input's own */
	_Atomic uint64_t metadata;
	_Atomic unsigned deepest; /* the depth of nesting that was reached */
	_Atomic enum cv_refusal refusal;
};

void cv_budget_init(struct cv_budget *budget, struct cv_budget *parent, const struct cv_limits *limits, uint64_t size);

/** CV_ELIMIT once @budget, or one above it, is refused. */
CV_MUST_CHECK int cv_budget_check(const struct cv_budget *budget, struct cv_error *err);

/** Counts @bytes of decompression against a struct cv_budget and those above it. */
CV_MUST_CHECK int cv_budget_charge(void *budget, uint64_t bytes, struct cv_error *err);

/** Refuses at once what declares @bytes that could never be charged. Spends nothing. */
CV_MUST_CHECK int cv_budget_admit(struct cv_budget *budget, uint64_t bytes, struct cv_error *err);

/** Counts a member, or a report of damage, with @text_size bytes of names or message. */
CV_MUST_CHECK int cv_budget_count_member(struct cv_budget *budget, size_t text_size, struct cv_error *err);

/** Counts @bytes of metadata that stay in memory. */
CV_MUST_CHECK int cv_budget_count_metadata(struct cv_budget *budget, uint64_t bytes, struct cv_error *err);

/** Counts at once what an earlier reading cost. A refusal shows at the next check. */
void cv_budget_spend(struct cv_budget *budget, uint64_t expanded, uint64_t members, uint64_t metadata);

/** Notes that something lies at @depth. */
void cv_budget_reach(struct cv_budget *budget, unsigned depth);

/** Stops all work on the input, for a failure that is reported elsewhere. */
void cv_budget_abandon(struct cv_budget *budget);

#endif
