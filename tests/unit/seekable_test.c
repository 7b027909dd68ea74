/* The seekable stream and the LZ4 decoder, each against a plain way to the same answer. */
#include "tests/unit/unit.h"

#include <lz4.h>
#include <stdio.h>
#include <string.h>

#include "formats/device/lz4_block.h"
#include "tests/unit/random.h"

#define SIZE (400 * CV_KIB)

static uint8_t data[SIZE];
static uint8_t copy[SIZE];

/* Noise, and repeats of earlier bytes at all distances and of all lengths. */
static void fill_data(void)
{
	for (size_t at = 0; at < SIZE;) {
		size_t length = 1 + below((size_t)2 << below(10));
		size_t distance = below(2) ? 1 + below((size_t)2 << below(16)) : SIZE;

		for (; length && at < SIZE; length--, at++)
			data[at] = distance <= at ? data[at - distance] : (uint8_t)below(256);
	}
}

struct reading {
	struct cv_memory_stream in;
	struct cv_seekable_memory memory;
	struct cv_seekable source;
};

static void reading_init(struct reading *reading, struct cv_slice bytes, size_t window)
{
	cv_memory_stream_init(&reading->in, bytes);
	cv_seekable_memory_init(&reading->memory, window);
	cv_seekable_init(&reading->source, &reading->in.stream, &reading->memory, P_tmpdir);
}

static void cv_reading_cleanup(struct reading *reading)
{
	cv_seekable_deinit(&reading->source);
	cv_seekable_memory_deinit(&reading->memory);
}

static void expect_bytes(struct cv_seekable *source, size_t offset, size_t size)
{
	struct cv_slice slice = cv_seekable_slice(source, offset, size);
	size_t left = offset < SIZE ? SIZE - offset : 0;
	struct cv_cursor cursor;
	struct cv_error err;

	assert_in_range(slice.size, CV_MIN(size, left), left);
	assert_true(!slice.size || memcmp(slice.data, data + offset, slice.size) == 0);
	assert_int_equal(cv_seekable_copy(source, offset, size, "bytes", copy, &cursor, &err),
			 size > left ? CV_ETRUNCATED : 0);
	assert_true(size > left || memcmp(copy, data + offset, size) == 0);
}

/* Moves through the seekable stream as a search does: on in steps, with looks far ahead, and over holes. Returns their
 * bytes. */
static size_t wander(struct cv_seekable *source)
{
	size_t left_out = 0;

	for (size_t at = 0; at < SIZE; at += below(3000)) {
		size_t size = 1 + below((size_t)2 << below(14));

		cv_seekable_release(source, at);
		source->expected_end = at + below((size_t)2 << below(19));
		expect_bytes(source, at + (below(20) ? 0 : below(SIZE / 8)), size);
		if (below(4) == 0 && cv_seekable_slice(source, at, size).size >= size) {
			cv_seekable_add_hole(source, (struct cv_range){ at, size });
			left_out += size;
			at += size;
		}
	}
	cv_seekable_skip_rest(source);
	return left_out;
}

CV_TEST(a_seekable_gives_the_bytes_of_its_stream_with_any_window)
{
	fill_data();
	for (size_t round = 0; round < 24; round++) {
		CV_AUTO(reading) struct reading reading;
		struct cv_error err;

		reading_init(&reading, (struct cv_slice){ data, SIZE }, (size_t)1024 << round / 2);
		reading.source.keep_released = round % 2;

		size_t accounted = wander(&reading.source);

		assert_int_equal(reading.source.failure.code, 0);
		if (!reading.source.keep_released)
			continue;

		const struct cv_view *view = cv_seekable_finish(&reading.source);

		for (struct cv_range run = { 0 };
		     (run = cv_view_next_run(view, (struct cv_range){ run.offset + run.size, SIZE })).size;) {
			assert_int_equal(cv_view_read(view, run.offset, copy, (size_t)run.size, "bytes", &err), 0);
			assert_memory_equal(copy, data + run.offset, run.size);
			accounted += (size_t)run.size;
		}
		assert_int_equal(accounted, SIZE);
	}
}

CV_TEST(a_seekable_that_is_read_in_order_makes_no_file)
{
	CV_AUTO(reading) struct reading reading;

	reading_init(&reading, (struct cv_slice){ data, SIZE }, 4096);
	for (size_t at = 0; at < SIZE; at += 1000) {
		cv_seekable_release(&reading.source, at);
		expect_bytes(&reading.source, at, 1000);
	}
	assert_false(reading.source.owns_fd);
}

CV_TEST(lz4_in_pieces_of_any_size_gives_what_was_compressed)
{
	static uint8_t history[CV_LZ4_HISTORY];
	static char packed[LZ4_COMPRESSBOUND(SIZE)];

	for (size_t most = 2; most < 4 * SIZE; most *= 3) {
		CV_AUTO(reading) struct reading reading;
		struct cv_error err;
		size_t total = 0;

		fill_data();

		size_t packed_size = (size_t)LZ4_compress_default((const char *)data, packed, SIZE, sizeof(packed));
		struct cv_lz4_block block = { .in = { &reading.source, 0, packed_size }, .history = history };

		reading_init(&reading, (struct cv_slice){ (const uint8_t *)packed, packed_size }, 4096);
		for (size_t size = 1; size; total += size) {
			size_t capacity = 1 + below(CV_MIN(most, SIZE));

			assert_int_equal(cv_lz4_block_read(&block, copy, capacity, &size, &err), 0);
			assert_true(size <= SIZE - total && memcmp(copy, data + total, size) == 0);
		}
		assert_int_equal(total, SIZE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_seekable_gives_the_bytes_of_its_stream_with_any_window),
		cmocka_unit_test(a_seekable_that_is_read_in_order_makes_no_file),
		cmocka_unit_test(lz4_in_pieces_of_any_size_gives_what_was_compressed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
