#include "scanner/walk/budget.h"

#include <inttypes.h>

/* Small files often compress a thousandfold and cost little, so every file counts as at least this large. */
#define LEAST_SIZE (32 * CV_MIB)

/* A member with a longer name counts as several, so that their number also bounds their memory. */
#define TEXT_OF_A_MEMBER 256

/* All the metadata of an input may be this many times the limit for one file. */
#define METADATA_FILES 4

static uint64_t times(uint64_t a, uint64_t b)
{
	uint64_t product;

	return __builtin_mul_overflow(a, b, &product) ? UINT64_MAX : product;
}

static uint64_t allowance(const struct cv_budget *budget)
{
	uint64_t size = budget->size;

	return times(CV_MAX(size, LEAST_SIZE), budget->limits->value[CV_LIMIT_EXPANSION]);
}

static struct cv_budget *root(struct cv_budget *budget)
{
	while (budget->parent)
		budget = budget->parent;
	return budget;
}

static void refuse(struct cv_budget *budget, enum cv_refusal refusal)
{
	enum cv_refusal none = CV_REFUSAL_NONE;

	atomic_compare_exchange_strong(&budget->refusal, &none, refusal);
}

void cv_budget_init(struct cv_budget *budget, struct cv_budget *parent, const struct cv_limits *limits, uint64_t size)
{
	*budget = (struct cv_budget){ .parent = parent, .limits = limits, .size = size };
}

/* Messages state the limit and not the amount reached, which differs from run to run. */
int cv_budget_check(const struct cv_budget *budget, struct cv_error *err)
{
	while (budget && budget->refusal == CV_REFUSAL_NONE)
		budget = budget->parent;
	if (!budget)
		return 0;

	const uint64_t *limit = budget->limits->value;
	enum cv_refusal refusal = budget->refusal;

	if (refusal == CV_REFUSAL_EXPANSION)
		return cv_error_set(err, CV_ELIMIT,
				    "refused: expands to more than %" PRIu64 " times its size, and to over %" PRIu64
				    " MiB (--%s)",
				    limit[CV_LIMIT_EXPANSION], times(limit[CV_LIMIT_EXPANSION], LEAST_SIZE / CV_MIB),
				    cv_limit_rows[CV_LIMIT_EXPANSION].flag);
	if (refusal == CV_REFUSAL_MEMBERS)
		return cv_error_set(err, CV_ELIMIT, "refused: holds more than %" PRIu64 " members (--%s)",
				    limit[CV_LIMIT_MEMBERS], cv_limit_rows[CV_LIMIT_MEMBERS].flag);
	if (refusal == CV_REFUSAL_METADATA)
		return cv_error_set(err, CV_ELIMIT,
				    "refused: holds more than %" PRIu64 " bytes of metadata in all (%d times --%s)",
				    times(limit[CV_LIMIT_METADATA], METADATA_FILES), METADATA_FILES,
				    cv_limit_rows[CV_LIMIT_METADATA].flag);
	return cv_error_set(err, CV_ELIMIT, "abandoned");
}

int cv_budget_charge(void *budget, uint64_t bytes, struct cv_error *err)
{
	/* Keeps a sum of false sizes from wrapping around. */
	bytes = CV_MIN(bytes, UINT64_MAX >> 16);
	for (struct cv_budget *each = budget; each && bytes; each = each->parent) {
		uint64_t most = allowance(each);
		uint64_t before = atomic_fetch_add(&each->expanded, bytes);
		uint64_t left = most - CV_MIN(before, most);

		/* A refused share costs its parent exactly its allowance, however far threads overshot. */
		if (bytes > left) {
			refuse(each, CV_REFUSAL_EXPANSION);
			bytes = left;
		}
	}
	return cv_budget_check(budget, err);
}

int cv_budget_admit(struct cv_budget *budget, uint64_t bytes, struct cv_error *err)
{
	if (bytes > allowance(budget))
		refuse(budget, CV_REFUSAL_EXPANSION);
	return cv_budget_check(budget, err);
}

static void count(struct cv_budget *budget, uint64_t members, uint64_t metadata)
{
	struct cv_budget *input = root(budget);

	for (; budget; budget = budget->parent) {
		budget->members += members;
		budget->metadata += metadata;
	}
	if (input->members > input->limits->value[CV_LIMIT_MEMBERS])
		refuse(input, CV_REFUSAL_MEMBERS);
	if (input->metadata > times(input->limits->value[CV_LIMIT_METADATA], METADATA_FILES))
		refuse(input, CV_REFUSAL_METADATA);
}

int cv_budget_count_member(struct cv_budget *budget, size_t text_size, struct cv_error *err)
{
	count(budget, 1 + text_size / TEXT_OF_A_MEMBER, 0);
	return cv_budget_check(budget, err);
}

int cv_budget_count_metadata(struct cv_budget *budget, uint64_t bytes, struct cv_error *err)
{
	count(budget, 0, bytes);
	return cv_budget_check(budget, err);
}

void cv_budget_spend(struct cv_budget *budget, uint64_t expanded, uint64_t members, uint64_t metadata)
{
	struct cv_error ignored;

	if (cv_budget_charge(budget, expanded, &ignored) == 0)
		count(budget, members, metadata);
}

void cv_budget_reach(struct cv_budget *budget, unsigned depth)
{
	for (; budget; budget = budget->parent) {
		for (unsigned seen = budget->deepest; seen < depth;)
			atomic_compare_exchange_weak(&budget->deepest, &seen, depth);
	}
}

void cv_budget_abandon(struct cv_budget *budget)
{
	refuse(root(budget), CV_REFUSAL_FAILURE);
}
