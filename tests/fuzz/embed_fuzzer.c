/*
 * The RECORD of a wheel that gets an SBOM. The input is the name of its .dist-info directory, a line break and the
 * RECORD. Embedding into the copy must give the copy again.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <zip.h>

#include "formats/base/stream.h"
#include "scanner/report/sbom/wheel.h"
#include "tests/fuzz/fuzzer.h"

static void cv_file_cleanup(FILE **file)
{
	fclose(*file);
}

static FILE *new_file(void)
{
	FILE *file = fdopen(memfd_create("wheel", 0), "w+");

	if (!file)
		abort();
	return file;
}

/* False for a name that libzip does not take. */
static bool write_wheel(FILE *out, const char *name, struct cv_slice record)
{
	zip_source_t *bytes = zip_source_buffer_create(NULL, 0, 0, NULL);
	zip_t *zip = zip_open_from_source(bytes, ZIP_TRUNCATE, NULL);
	zip_source_t *member = zip_source_buffer(zip, record.data, record.size, 0);
	char block[4096];

	if (zip_file_add(zip, name, member, 0) != 0) {
		zip_source_free(member);
		zip_discard(zip);
		return false;
	}
	zip_source_keep(bytes);
	if (zip_close(zip) != 0 || zip_source_open(bytes) != 0)
		abort();
	for (zip_int64_t size; (size = zip_source_read(bytes, block, sizeof(block))) > 0;)
		fwrite(block, 1, (size_t)size, out);
	zip_source_free(bytes);
	return fflush(out) == 0;
}

static int embed(struct cv_arena *arena, FILE *in, FILE *out)
{
	struct cv_wheel_sbom sbom = { "cuvet.cdx.json", { (const uint8_t *)"{}", 2 }, "uuid" };
	struct cv_limits limits = cv_limits_default();
	struct cv_error err;

	CV_TRY(cv_wheel_embed(cv_arena_printf(arena, "/proc/self/fd/%d", fileno(in)), &sbom, &limits, out, &err));
	return fflush(out);
}

static struct cv_slice bytes_of(struct cv_arena *arena, FILE *file)
{
	struct cv_buffer bytes = { 0 };
	struct cv_fd_stream in;
	struct cv_error err;

	fseek(file, 0, SEEK_END);
	cv_fd_stream_init(&in, fileno(file), 0, (uint64_t)ftell(file));
	if (cv_stream_read_all(&in.stream, UINT64_MAX, &bytes, &err) < 0)
		abort();

	size_t size = bytes.size;

	return (struct cv_slice){ (const uint8_t *)cv_buffer_finish(&bytes, arena), size };
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	CV_AUTO(file) FILE *wheel = new_file();
	CV_AUTO(file) FILE *first = new_file();
	CV_AUTO(file) FILE *second = new_file();
	const uint8_t *line_end = size ? memchr(data, '\n', CV_MIN(size, CV_KIB)) : NULL;
	size_t length = line_end ? (size_t)(line_end - data) : 0;

	if (!line_end ||
	    !write_wheel(wheel, cv_arena_printf(&arena, "%s.dist-info/RECORD", cv_arena_copy(&arena, data, length)),
			 (struct cv_slice){ line_end + 1, size - length - 1 }) ||
	    embed(&arena, wheel, first) < 0)
		return 0;

	int status = embed(&arena, first, second);
	struct cv_slice once = bytes_of(&arena, first);
	struct cv_slice twice = bytes_of(&arena, second);

	assert(status == 0 && once.size == twice.size && memcmp(once.data, twice.data, once.size) == 0);
	return 0;
}
