/*
 * The central directory of a zip. A file can hold several, and libzip has its own way to choose, so the one that
 * Python's zipfile and pip take is found here, and libzip is given that one alone. libzip has no call that says where
 * a member lies, which is needed to read members on several threads, so that is read here too.
 */
#ifndef CV_ARCHIVE_ZIP_DIRECTORY_H
#define CV_ARCHIVE_ZIP_DIRECTORY_H

#include <zip.h>

#include "formats/base/limits.h"
#include "formats/base/stream.h"
#include "formats/base/vec.h"

struct cv_zip_entry {
	struct cv_slice name; /* as stored */
	uint64_t offset;      /* of its local header, in the file */
};

struct cv_zip_directory {
	struct cv_arena arena;
	zip_t *zip;			     /* describes the members, but cannot read them */
	CV_VEC(struct cv_zip_entry) entries; /* by libzip's index */
	uint64_t base;			     /* the place in the file from which the zip counts its offsets */
	bool ends_the_file;		     /* nothing follows its end record and comment */
};

/** Fills the zeroed @directory from @file, which has a descriptor. Release it even on failure. */
CV_MUST_CHECK int cv_zip_directory_read(struct cv_zip_directory *directory, const struct cv_stream *file,
					const struct cv_limits *limits, struct cv_error *err);
void cv_zip_directory_deinit(struct cv_zip_directory *directory);

#endif
