/* For fuzzers of one reader of device code: a finder over the input. */
#ifndef CV_TESTS_FUZZ_FINDER_H
#define CV_TESTS_FUZZ_FINDER_H

#include "formats/device/finder.h"
#include "tests/fuzz/fuzzer.h"

/** Calls @read with a finder and the span of all of @data. */
static inline void with_finder(const uint8_t *data, size_t size,
			       void (*read)(struct cv_finder *finder, struct cv_span span))
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_limits limits = cv_limits_default();
	struct cv_binary_context context = { .arena = &arena, .limits = &limits, .temp_directory = "/tmp" };
	struct cv_content content = { 0 };
	struct cv_memory_stream in;
	CV_AUTO(finder) struct cv_finder finder;

	cv_memory_stream_init(&in, (struct cv_slice){ data, size });
	cv_finder_init(&finder, &context, &in.stream, &content);
	read(&finder, (struct cv_span){ &finder.source, 0, size });
}

#endif
