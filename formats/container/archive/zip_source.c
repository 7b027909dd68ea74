#include "formats/container/archive/zip_source.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "formats/base/alloc.h"
#include "formats/container/archive/zip_header.h"

/* APPNOTE.TXT 4.3.14 to 4.3.16. The end records lie within a comment's length of the end. */
#define TAIL_SIZE (65 * CV_KIB)
#define ZIP64_LOCATOR "PK\6\7"
#define ZIP64_LOCATOR_TARGET 8
#define ZIP64_END "PK\6\6"
#define ZIP64_END_DIRECTORY_SIZE 40

/* APPNOTE.TXT 4.3.12 and 4.4.4: bit 11 of the flags says that the name is UTF-8. */
#define CENTRAL_HEADER "PK\1\2"
#define UTF8_FLAG_OFFSET 9
#define UTF8_FLAG 0x08

static uint64_t source_size(const struct cv_zip_source *source)
{
	return source->file->size - source->start;
}

/* How many of the @size bytes at @offset could be read. */
static size_t read_at(const struct cv_zip_source *source, uint64_t offset, void *buffer, size_t size)
{
	struct cv_error err;

	if (offset >= source_size(source))
		return 0;
	return cv_stream_read_at(source->file, source->start + offset, buffer, size, &size, &err) < 0 ? 0 : size;
}

static void clear_utf8_flags(uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size;

	for (uint8_t *at = bytes; (at = memmem(at, (size_t)(end - at), CENTRAL_HEADER, 4)); at++) {
		if (end - at > UTF8_FLAG_OFFSET)
			at[UTF8_FLAG_OFFSET] &= (uint8_t)~UTF8_FLAG;
	}
}

static zip_int64_t supply(struct cv_zip_source *source, void *buffer, size_t size)
{
	if (size > source->allowance) {
		source->allowance = 0;
		zip_error_set(&source->error, ZIP_ER_READ, EFBIG);
		return -1;
	}
	if (size > sizeof(source->cache)) {
		size = read_at(source, source->position, buffer, size);
	} else {
		if (source->position < source->cache_start ||
		    source->position + size > source->cache_start + source->cache_size) {
			source->cache_start = source->position;
			source->cache_size = read_at(source, source->position, source->cache, sizeof(source->cache));
			size = CV_MIN(size, source->cache_size);
		}
		memcpy(buffer, source->cache + (source->position - source->cache_start), size);
	}
	if (source->hides_utf8_flags)
		clear_utf8_flags(buffer, size);
	source->allowance -= size;
	source->position += size;
	return (zip_int64_t)size;
}

static zip_int64_t serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
	struct cv_zip_source *source = context;
	zip_int64_t target;

	switch (command) {
	case ZIP_SOURCE_READ:
		return supply(source, data, (size_t)size);
	case ZIP_SOURCE_SEEK:
		target = zip_source_seek_compute_offset(source->position, source_size(source), data, size,
							&source->error);
		source->position = (uint64_t)CV_MAX(target, 0);
		return target < 0 || source->is_locating ? -1 : 0;
	case ZIP_SOURCE_TELL:
		return (zip_int64_t)source->position;
	case ZIP_SOURCE_STAT:
		((zip_stat_t *)data)->size = source_size(source);
		((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
		return sizeof(zip_stat_t);
	case ZIP_SOURCE_ERROR:
		return zip_error_to_data(&source->error, data, size);
	case ZIP_SOURCE_SUPPORTS:
		return ZIP_SOURCE_SUPPORTS_SEEKABLE;
	default:
		return 0;
	}
}

/* The size that the zip64 record behind @locator gives its directory; 0 when it is no such record. */
static uint64_t zip64_directory_size(const struct cv_zip_source *source, struct cv_slice locator)
{
	uint8_t record[ZIP64_END_DIRECTORY_SIZE + sizeof(uint64_t)];
	struct cv_cursor in = cv_cursor_over(locator, 0);
	struct cv_error err;
	uint64_t value;

	if (cv_cursor_skip(&in, ZIP64_LOCATOR_TARGET, "locator", &err) < 0 ||
	    cv_cursor_u64(&in, "offset", &value, &err) < 0)
		return 0;
	in = cv_cursor_over((struct cv_slice){ record, read_at(source, value, record, sizeof(record)) }, 0);
	if (!cv_slice_has(in.bytes, 0, ZIP64_END, 4) ||
	    cv_cursor_skip(&in, ZIP64_END_DIRECTORY_SIZE, "record", &err) < 0 ||
	    cv_cursor_u64(&in, "size", &value, &err) < 0)
		return 0;
	return value <= source_size(source) ? value : 0;
}

/* libzip allocates for all the entries that a zip64 record declares before it reads the first. */
static uint64_t largest_zip64_directory(const struct cv_zip_source *source)
{
	size_t size = (size_t)CV_MIN(source_size(source), TAIL_SIZE);
	CV_AUTO(alloc) uint8_t *tail = cv_alloc_resize(NULL, size, 1);
	const uint8_t *end = tail + read_at(source, source_size(source) - size, tail, size);
	uint64_t largest = 0;

	for (const uint8_t *at = tail; (at = memmem(at, (size_t)(end - at), ZIP64_LOCATOR, 4)); at++) {
		uint64_t declared = zip64_directory_size(source, (struct cv_slice){ at, (size_t)(end - at) });

		largest = CV_MAX(largest, declared);
	}
	return largest;
}

static int explain_open(const struct cv_zip_source *source, zip_error_t *error, struct cv_error *err)
{
	if (!source->allowance)
		return cv_error_set(err, CV_ELIMIT, "the zip's central directory is past the limit (--%s)",
				    cv_limit_rows[CV_LIMIT_METADATA].flag);
	if (zip_error_code_zip(error) == ZIP_ER_MEMORY && errno == ENOMEM)
		cv_alloc_fail();
	if (zip_error_code_zip(error) == ZIP_ER_NOZIP)
		return cv_error_set(err, CV_ETRUNCATED,
				    "offset 0x%" PRIx64
				    ": expected a zip's central directory before the end, found none",
				    source->file->size);
	return cv_error_set(err, CV_ECORRUPT,
			    "offset 0x%" PRIx64 ": expected a valid central directory before the end: %s",
			    source->file->size, zip_error_strerror(error));
}

static void read_directory(struct cv_zip_source *source, const struct cv_limits *limits, zip_error_t *error)
{
	zip_source_t *callbacks = zip_source_function_create(serve, source, error);

	if (!callbacks)
		cv_alloc_fail();
	source->allowance = CV_MIN(limits->value[CV_LIMIT_METADATA], UINT64_MAX - TAIL_SIZE) + TAIL_SIZE;
	errno = 0;
	source->zip = zip_open_from_source(callbacks, ZIP_RDONLY, error);
	if (!source->zip)
		zip_source_free(callbacks);
}

int cv_zip_source_open(struct cv_zip_source *source, const struct cv_stream *file, uint64_t start,
		       const struct cv_limits *limits, struct cv_error *err)
{
	zip_error_t error;

	*source = (struct cv_zip_source){ .file = file, .start = start };
	CV_TRY(cv_limits_check(limits, CV_LIMIT_METADATA, largest_zip64_directory(source),
			       "the size of the zip's central directory", err));
	zip_error_init(&error);
	read_directory(source, limits, &error);

	/* libzip refuses the whole zip for a control character in a name that is flagged as UTF-8. pip does not. */
	if (!source->zip && zip_error_code_zip(&error) == ZIP_ER_INCONS) {
		source->hides_utf8_flags = true;
		read_directory(source, limits, &error);
		source->hides_utf8_flags = false;
	}

	int status = source->zip ? 0 : explain_open(source, &error, err);

	zip_error_fini(&error);
	source->allowance = UINT64_MAX;
	return status;
}

void cv_zip_source_close(struct cv_zip_source *source)
{
	if (source->zip)
		zip_discard(source->zip);
	source->zip = NULL;
}

int cv_zip_source_locate(struct cv_zip_source *source, uint64_t index, uint64_t *offset, struct cv_error *err)
{
	/* To count a member's local extra fields, libzip first seeks to the lengths in its header. */
	source->position = 0;
	source->is_locating = true;
	zip_file_extra_fields_count(source->zip, index, ZIP_FL_LOCAL);
	source->is_locating = false;
	if (source->position < CV_ZIP_HEADER_LENGTHS)
		return cv_error_set(err, CV_ECORRUPT, "offset 0x0: expected the member's data inside the zip");
	*offset = source->start + source->position - CV_ZIP_HEADER_LENGTHS;
	return 0;
}
