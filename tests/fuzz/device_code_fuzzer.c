/*
 * Fatbins, cubins, zstd frames and PTX anywhere in a file. A stream and a file on disk must give the same units,
 * which lie in order inside it. A third reading is deep, and takes every piece as extract does.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/binary.h"
#include "formats/device/sink.h"
#include "tests/fuzz/fuzzer.h"

/* Bombs are tested apart; here they would only take the fuzzer's time. */
#define MOST_BYTES (8 * CV_MIB)

static int charge(void *budget, uint64_t bytes, struct cv_error *err)
{
	*(uint64_t *)budget += bytes;
	return *(uint64_t *)budget > MOST_BYTES ? cv_error_set(err, CV_ELIMIT, "spent") : 0;
}

static int take(struct cv_code_sink *sink, const struct cv_code_piece *piece, struct cv_stream *bytes,
		struct cv_error *err)
{
	(void)sink;
	(void)piece;
	return cv_stream_drain(bytes, err);
}

/* The units that were found, as text. */
static const char *scan(struct cv_arena *arena, struct cv_stream *in, struct cv_code_sink *sink)
{
	struct cv_limits limits = cv_limits_default();
	uint64_t spent = 0;
	struct cv_binary_context context = { .arena = arena,
					     .limits = &limits,
					     .temp_directory = "/tmp",
					     .sink = sink,
					     .deep = sink != NULL,
					     .charge = charge,
					     .budget = &spent };
	struct cv_content content = { 0 };
	struct cv_buffer text = { 0 };
	struct cv_error err;
	uint64_t end = 0;
	int status = cv_binary_scan(&context, in, &content, &err);

	if (status != 0 && status != CV_ELIMIT)
		abort();
	for (size_t i = 0; content.binary && i < content.binary->units.count; i++) {
		const struct cv_unit *unit = &content.binary->units.items[i];

		if (unit->offset < end || !unit->size || unit->size > in->size - unit->offset)
			abort();
		end = unit->offset + unit->size;
		cv_buffer_printf(&text, "%zu %zu %zu %s\n", (size_t)unit->offset, (size_t)end, unit->entries.count,
				 cv_strings_join(arena, &unit->kernels, " "));
	}
	return cv_buffer_finish(&text, arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	CV_AUTO(fd) int fd = memfd_create("input", 0);
	struct cv_memory_stream memory;
	struct cv_fd_stream file;

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	cv_memory_stream_init(&memory, (struct cv_slice){ data, size });
	cv_fd_stream_init(&file, fd, 0, size);
	if (strcmp(scan(&arena, &memory.stream, NULL), scan(&arena, &file.stream, NULL)) != 0)
		abort();
	cv_memory_stream_init(&memory, (struct cv_slice){ data, size });
	scan(&arena, &memory.stream, &(struct cv_code_sink){ take });
	return 0;
}
