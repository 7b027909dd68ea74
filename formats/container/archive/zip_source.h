/*
 * Part of a file as a source for libzip. It also tells what libzip does not: where a member lies, which is
 * what lets threads read members at once, stored ones be read in place, and overlaps be seen.
 */
#ifndef CV_ARCHIVE_ZIP_SOURCE_H
#define CV_ARCHIVE_ZIP_SOURCE_H

#include <zip.h>

#include "formats/base/limits.h"
#include "formats/base/stream.h"

#define CV_ZIP_SOURCE_CACHE (16 * CV_KIB)

struct cv_zip_source {
	zip_t *zip;
	const struct cv_stream *file;
	uint64_t start; /* of the zip in @file */
	uint64_t position;
	uint64_t allowance; /* bytes that libzip may still read */
	bool hides_utf8_flags;
	bool is_locating; /* a seek is noted in @position, and then refused */
	zip_error_t error;

	/* libzip reads its directory in small pieces. */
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

/** Where in the file the local header of a member begins, by the directory. Nothing is read. */
CV_MUST_CHECK int cv_zip_source_locate(struct cv_zip_source *source, uint64_t index, uint64_t *offset,
				       struct cv_error *err);

#endif
