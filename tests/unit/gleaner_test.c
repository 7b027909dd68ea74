/* The sieve and the gleaner, against a search that tries every shape at every place. */
#include "tests/unit/unit.h"

#include <string.h>

#include "formats/binary/gleaner.h"
#include "tests/unit/random.h"

#define SIZE (48 * CV_KIB)
#define MOST_SHAPES 40

static uint8_t data[SIZE];
static struct cv_shape shapes[MOST_SHAPES];
static size_t shape_count;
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

static void plant_shapes(struct cv_sieve *sieve)
{
	for (size_t at = 0; at < SIZE; at++)
		data[at] = any_byte();
	shape_count = 1 + below(MOST_SHAPES);
	for (struct cv_shape *shape = shapes; shape < shapes + shape_count; shape++) {
		*shape = (struct cv_shape){ .size = below(2) ? 5 + below(6) : 5 + below(CV_SHAPE_LONGEST - 4) };
		for (size_t i = 0; i < shape->size; i++) {
			shape->bytes[i] = any_byte();
			shape->any[i] = i + 4 < shape->size && below(2);
		}
		cv_sieve_add(sieve, shape);
		memcpy(data + below(SIZE - shape->size), shape->bytes, shape->size);
	}
	memcpy(data, shapes[0].bytes, shapes[0].size);
	memcpy(data + SIZE - shapes[0].size, shapes[0].bytes, shapes[0].size);
}

static bool is_anchor(const struct cv_sieve *sieve, size_t at)
{
	for (const struct cv_sieve_row *row = sieve->rows; row < sieve->rows + sieve->count; row++) {
		if (at >= row->anchor && at - row->anchor + row->shape.size <= SIZE &&
		    cv_shape_fits(&row->shape, data + (at - row->anchor)))
			return true;
	}
	return false;
}

CV_TEST(the_sieve_stops_at_each_shape_and_nowhere_else)
{
	static struct cv_sieve sieve;
	struct cv_slice bytes = { data, SIZE };
	uint64_t looks = 0;

	for (size_t round = 0; round < 20; round++) {
		sieve = (struct cv_sieve){ 0 };
		plant_shapes(&sieve);
		for (size_t from = 0; from < SIZE;) {
			size_t to = end_within(from, 2000, SIZE);
			size_t expected = from;

			while (expected < to && !is_anchor(&sieve, expected))
				expected++;
			assert_int_equal(cv_sieve_find(&sieve, bytes, from, to, &looks), expected);
			assert_int_equal(cv_sieve_find_portably(&sieve, bytes, from, to, &looks), expected);
			from = expected + (expected < to);
		}
	}
}

CV_TEST(the_sieve_says_which_shapes_it_cannot_catch)
{
	static struct cv_sieve sieve;
	struct cv_shape shape = cv_shape_of((struct cv_slice){ (const uint8_t *)"libcu", 5 });

	cv_sieve_add(&sieve, &shape);
	shape.size = 6;
	assert_true(cv_sieve_catches(&sieve, &shape));
	shape.any[4] = true;
	assert_false(cv_sieve_catches(&sieve, &shape));
	shape.size = 4;
	assert_false(cv_sieve_catches(&sieve, &shape));
	for (shape.bytes[0] = 1; shape.bytes[0] <= CV_SIEVE_MOST_SHAPES; shape.bytes[0]++) {
		cv_sieve_add(&sieve, &shape);
		assert_int_equal(cv_sieve_catches(&sieve, &shape), shape.bytes[0] < CV_SIEVE_MOST_SHAPES);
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

static void expect_bytes(struct cv_gleaner *gleaner, size_t offset, size_t size)
{
	uint8_t copy[CV_KIB];
	struct cv_error err;

	assert_int_equal(cv_gleaner_read(gleaner, offset, copy, size, &err), 0);
	assert_memory_equal(copy, data + offset, size);
}

/* Feeds the data in pieces of all sizes, with holes between runs, and marks the end of each byte's run; 0 in a hole. */
static void feed(struct cv_gleaner *gleaner, size_t run_ends[SIZE])
{
	memset(run_ends, 0, SIZE * sizeof(*run_ends));
	for (size_t at = 0; at < SIZE; at += 1 + below(100)) {
		size_t end = end_within(at, (size_t)2 << below(16), SIZE);

		for (size_t i = at; i < end; i++)
			run_ends[i] = end;
		for (size_t size; at < end; at += size) {
			size = end_within(at, (size_t)2 << below(12), end) - at;
			cv_gleaner_feed(gleaner, at, (struct cv_slice){ data + at, size });
		}
	}
	cv_gleaner_finish(gleaner);
}

CV_TEST(each_shape_is_kept_with_its_reach_however_the_file_is_cut_up)
{
	static size_t run_ends[SIZE];
	size_t occurrences = 0;

	for (size_t round = 0; round < 40; round++) {
		struct cv_gleaner *gleaner = cv_gleaner_create(&rereader);

		plant_shapes(&gleaner->sieve);
		feed(gleaner, run_ends);
		for (const struct cv_shape *shape = shapes; shape < shapes + shape_count; shape++) {
			assert_true(cv_gleaner_has_all(gleaner, shape));
			for (size_t at = 0; at < SIZE; at++) {
				if (at + shape->size > run_ends[at] || !cv_shape_fits(shape, data + at))
					continue;

				struct cv_range kept = { at,
							 CV_MIN(shape->size + CV_GLEANER_REACH, run_ends[at] - at) };

				assert_int_equal(cv_excerpts_next_run(&gleaner->finds, kept).size, kept.size);
				expect_bytes(gleaner, at, (size_t)kept.size);
				occurrences++;
			}
		}
		assert_int_equal(rereads, 0);
		for (size_t i = 0; i < 200; i++)
			expect_bytes(gleaner, below(SIZE - CV_KIB), 1 + below(CV_KIB));
		cv_gleaner_destroy(gleaner);
	}
	assert_true(occurrences > 500);
}

CV_TEST(a_wish_spares_the_rereading_and_a_failure_of_that_stays)
{
	struct cv_gleaner *gleaner = cv_gleaner_create(&rereader);
	struct cv_error err;
	uint8_t byte;

	cv_gleaner_wish(gleaner, (struct cv_range){ 3000, 1000 });
	cv_gleaner_wish(gleaner, (struct cv_range){ 2500, 600 });
	for (size_t at = 0; at < SIZE; at += 512)
		cv_gleaner_feed(gleaner, at, (struct cv_slice){ data + at, 512 });
	cv_gleaner_finish(gleaner);
	expect_bytes(gleaner, 2500, 1000);
	expect_bytes(gleaner, 3000, 1000);
	assert_int_equal(rereads, 0);
	expect_bytes(gleaner, 3001, 1000);
	assert_int_equal(rereads, 1);
	assert_int_equal(cv_gleaner_read(gleaner, SIZE, &byte, 1, &err), CV_EOUTPUT);
	assert_int_equal(cv_gleaner_read(gleaner, 0, &byte, 1, &err), 0);
	assert_int_equal(gleaner->failure.code, CV_EOUTPUT);
	cv_gleaner_destroy(gleaner);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_sieve_stops_at_each_shape_and_nowhere_else),
		cmocka_unit_test(the_sieve_says_which_shapes_it_cannot_catch),
		cmocka_unit_test(each_shape_is_kept_with_its_reach_however_the_file_is_cut_up),
		cmocka_unit_test(a_wish_spares_the_rereading_and_a_failure_of_that_stays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
