/* The prefilter and the sparse copy, against a search that tries every pattern at every place. */
#include "tests/unit/unit.h"

#include <string.h>

#include "formats/stream/sparse_copy.h"
#include "tests/unit/random.h"

#define SIZE (48 * CV_KIB)
#define MOST_PATTERNS 40

static uint8_t data[SIZE];
static struct cv_byte_pattern patterns[MOST_PATTERNS];
static size_t pattern_count;
static size_t rereads;

/* Few values, which share their halves, so that there are many near misses. */
static uint8_t any_byte(void)
{
	return (uint8_t)(below(5) | below(3) << 6);
}

/* Some offset after @start, by at most @most, and not past @end. */
static size_t end_within(size_t start, size_t most, size_t end)
{
	size_t size = 1 + below(most);

	return CV_MIN(start + size, end);
}

static void plant_patterns(struct cv_prefilter *filter)
{
	for (size_t at = 0; at < SIZE; at++)
		data[at] = any_byte();
	pattern_count = 1 + below(MOST_PATTERNS);
	for (struct cv_byte_pattern *pattern = patterns; pattern < patterns + pattern_count; pattern++) {
		*pattern = (struct cv_byte_pattern){ .size = below(2) ? 5 + below(6) :
									5 + below(CV_BYTE_PATTERN_LONGEST - 4) };
		for (size_t i = 0; i < pattern->size; i++) {
			pattern->bytes[i] = any_byte();
			pattern->any[i] = i + 4 < pattern->size && below(2);
		}
		cv_prefilter_add(filter, pattern);
		memcpy(data + below(SIZE - pattern->size), pattern->bytes, pattern->size);
	}
	memcpy(data, patterns[0].bytes, patterns[0].size);
	memcpy(data + SIZE - patterns[0].size, patterns[0].bytes, patterns[0].size);
}

static bool is_anchor(const struct cv_prefilter *filter, size_t at)
{
	for (const struct cv_prefilter_row *row = filter->rows; row < filter->rows + filter->count; row++) {
		if (at >= row->anchor && at - row->anchor + row->pattern.size <= SIZE &&
		    cv_byte_pattern_matches(&row->pattern, data + (at - row->anchor)))
			return true;
	}
	return false;
}

CV_TEST(the_prefilter_stops_at_each_pattern_and_nowhere_else)
{
	static struct cv_prefilter filter;
	struct cv_slice bytes = { data, SIZE };
	uint64_t looks = 0;

	for (size_t round = 0; round < 20; round++) {
		filter = (struct cv_prefilter){ 0 };
		plant_patterns(&filter);
		for (size_t from = 0; from < SIZE;) {
			size_t to = end_within(from, 2000, SIZE);
			size_t expected = from;

			while (expected < to && !is_anchor(&filter, expected))
				expected++;
			assert_int_equal(cv_prefilter_find(&filter, bytes, from, to, &looks), expected);
			assert_int_equal(cv_prefilter_find_portably(&filter, bytes, from, to, &looks), expected);
			from = expected + (expected < to);
		}
	}
}

CV_TEST(the_prefilter_says_which_patterns_it_cannot_catch)
{
	static struct cv_prefilter filter;
	struct cv_byte_pattern pattern = cv_byte_pattern_of((struct cv_slice){ (const uint8_t *)"libcu", 5 });

	cv_prefilter_add(&filter, &pattern);
	pattern.size = 6;
	assert_true(cv_prefilter_covers(&filter, &pattern));
	pattern.any[4] = true;
	assert_false(cv_prefilter_covers(&filter, &pattern));
	pattern.size = 4;
	assert_false(cv_prefilter_covers(&filter, &pattern));
	for (pattern.bytes[0] = 1; pattern.bytes[0] <= CV_PREFILTER_MOST_PATTERNS; pattern.bytes[0]++) {
		cv_prefilter_add(&filter, &pattern);
		assert_int_equal(cv_prefilter_covers(&filter, &pattern), pattern.bytes[0] < CV_PREFILTER_MOST_PATTERNS);
	}
}

static void expect(struct cv_rereader *rereader)
{
	(void)rereader;
	rereads = 0;
}

static int reread(struct cv_rereader *rereader, uint64_t offset, void *buffer, size_t size, struct cv_error *err)
{
	(void)rereader;
	rereads++;
	if (offset + size > SIZE)
		return cv_error_set(err, CV_EOUTPUT, "full");
	memcpy(buffer, data + offset, size);
	return 0;
}

static struct cv_rereader rereader = { .expect = expect, .read = reread };

static void expect_bytes(struct cv_sparse_copy *sparse, size_t offset, size_t size)
{
	uint8_t copy[CV_KIB];
	struct cv_error err;

	assert_int_equal(cv_sparse_copy_read(sparse, offset, copy, size, &err), 0);
	assert_memory_equal(copy, data + offset, size);
}

/* Feeds the data in pieces of all sizes, with holes between runs, and marks the end of each byte's run; 0 in a hole. */
static void feed(struct cv_sparse_copy *sparse, size_t run_ends[SIZE])
{
	memset(run_ends, 0, SIZE * sizeof(*run_ends));
	for (size_t at = 0; at < SIZE; at += 1 + below(100)) {
		size_t end = end_within(at, (size_t)2 << below(16), SIZE);

		for (size_t i = at; i < end; i++)
			run_ends[i] = end;
		for (size_t size; at < end; at += size) {
			size = end_within(at, (size_t)2 << below(12), end) - at;
			cv_sparse_copy_feed(sparse, at, (struct cv_slice){ data + at, size });
		}
	}
	cv_sparse_copy_finish(sparse);
}

CV_TEST(each_pattern_is_kept_with_its_reach_however_the_file_is_cut_up)
{
	static size_t run_ends[SIZE];
	size_t occurrences = 0;

	for (size_t round = 0; round < 40; round++) {
		struct cv_sparse_copy *sparse = cv_sparse_copy_create(&rereader);

		plant_patterns(&sparse->filter);
		feed(sparse, run_ends);
		for (const struct cv_byte_pattern *pattern = patterns; pattern < patterns + pattern_count; pattern++) {
			assert_true(cv_sparse_copy_has_all(sparse, pattern));
			for (size_t at = 0; at < SIZE; at++) {
				if (at + pattern->size > run_ends[at] || !cv_byte_pattern_matches(pattern, data + at))
					continue;

				struct cv_range kept = { at, CV_MIN(pattern->size + CV_SPARSE_COPY_REACH,
								    run_ends[at] - at) };

				assert_int_equal(cv_excerpts_next_run(&sparse->matches, kept).size, kept.size);
				expect_bytes(sparse, at, (size_t)kept.size);
				occurrences++;
			}
		}
		assert_int_equal(rereads, 0);
		for (size_t i = 0; i < 200; i++)
			expect_bytes(sparse, below(SIZE - CV_KIB), 1 + below(CV_KIB));
		cv_sparse_copy_destroy(sparse);
	}
	assert_true(occurrences > 500);
}

CV_TEST(a_kept_range_spares_the_rereading_and_a_failure_of_that_stays)
{
	struct cv_sparse_copy *sparse = cv_sparse_copy_create(&rereader);
	struct cv_error err;
	uint8_t byte;

	cv_sparse_copy_keep(sparse, (struct cv_range){ 3000, 1000 });
	cv_sparse_copy_keep(sparse, (struct cv_range){ 2500, 600 });
	for (size_t at = 0; at < SIZE; at += 512)
		cv_sparse_copy_feed(sparse, at, (struct cv_slice){ data + at, 512 });
	cv_sparse_copy_finish(sparse);
	expect_bytes(sparse, 2500, 1000);
	expect_bytes(sparse, 3000, 1000);
	assert_int_equal(rereads, 0);
	expect_bytes(sparse, 3001, 1000);
	assert_int_equal(rereads, 1);
	assert_int_equal(cv_sparse_copy_read(sparse, SIZE, &byte, 1, &err), CV_EOUTPUT);
	assert_int_equal(cv_sparse_copy_read(sparse, 0, &byte, 1, &err), 0);
	assert_int_equal(sparse->failure.code, CV_EOUTPUT);
	cv_sparse_copy_destroy(sparse);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_prefilter_stops_at_each_pattern_and_nowhere_else),
		cmocka_unit_test(the_prefilter_says_which_patterns_it_cannot_catch),
		cmocka_unit_test(each_pattern_is_kept_with_its_reach_however_the_file_is_cut_up),
		cmocka_unit_test(a_kept_range_spares_the_rereading_and_a_failure_of_that_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
