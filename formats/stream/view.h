/*
 * Random access to a file after it has streamed past. The bytes are in memory, in the file itself, in a temporary
 * file, or in a sparse copy. Device code is left out, so a view has holes, which are never read as zeros.
 */
#ifndef CV_STREAM_VIEW_H
#define CV_STREAM_VIEW_H

#include "formats/stream/sparse_copy.h"

struct cv_view {
	uint64_t size;
	const uint8_t *memory;	       /* the whole file; or NULL, and then it is in @sparse */
	struct cv_sparse_copy *sparse; /* or that is NULL too, and then it is in @fd from @fd_offset on */
	int fd;
	uint64_t fd_offset;
	cv_ranges holes; /* sorted and disjoint */
};

/** Copies @size bytes from @offset. CV_ETRUNCATED past the end, and CV_ECORRUPT inside a hole. */
CV_MUST_CHECK int cv_view_read(const struct cv_view *view, uint64_t offset, void *buffer, size_t size, const char *what,
			       struct cv_error *err);

/** The first run of @range that has no hole; of size 0 when there is none. */
struct cv_range cv_view_next_run(const struct cv_view *view, struct cv_range range);

/** The start of @range, up to a hole or the end. Never empty, so that reading it says what is wrong. */
struct cv_range cv_view_readable(const struct cv_view *view, struct cv_range range);

#endif
