/*
 * Part of a file as a source for libzip. It also tells what libzip does not: where a member's bytes lie, which is
 * what lets threads read members at once, stored ones be read in place, and overlaps be seen.
 */
#ifndef CV_ARCHIVE_ZIP_SOURCE_H
#define CV_ARCHIVE_ZIP_SOURCE_H

#include <zip.h>

#include "formats/base/limits.h"
#include "formats/base/stream.h"

#define CV_ZIP_SOURCE_CACHE (2 * CV_KIB)

struct cv_zip_source {
	zip_t *zip;
	const struct cv_stream *file;
	uint64_t start; /* of the zip in @file */
	uint64_t position;
	uint64_t allowance; /* bytes that libzip may still read */
	bool hides_utf8_flags;
	zip_error_t error;

	/* libzip reads a header in several small pieces, and small members have theirs close together. */
	uint8_t cache[CV_ZIP_SOURCE_CACHE];
	uint64_t cache_start;
	size_t cache_size;
};

/** Reads the central directory of the zip whose offsets count from @start in @file, which has a descriptor. */
CV_MUST_CHECK int cv_zip_source_open(struct cv_zip_source *source, const struct cv_stream *file, uint64_t start,
				     const struct cv_limits *limits, struct cv_error *err);

/** Also for a zeroed source, or one that failed to open. */
void cv_zip_source_close(struct cv_zip_source *source);
#define cv_zip_source_cleanup cv_zip_source_close

/** Where in the file the stored bytes of a member begin. It must have some. */
CV_MUST_CHECK int cv_zip_source_locate(struct cv_zip_source *source, uint64_t index, uint64_t *offset,
				       struct cv_error *err);

#endif
