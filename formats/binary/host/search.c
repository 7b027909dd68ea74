#include "formats/binary/host/search.h"

#include <string.h>

#include "formats/base/alloc.h"

/* Small enough to stay in the cache from one needle to the next. */
#define BLOCK_SIZE (64 * CV_KIB)

/* Reports the hits that start in the first @owned bytes of @block; the rest is only there to complete them. */
static bool search_block(const struct cv_search *search, const struct cv_region *region, uint64_t offset,
			 struct cv_slice block, size_t owned)
{
	for (size_t i = 0; i < search->needle_count; i++) {
		struct cv_slice needle = search->needles[i];

		for (size_t at = 0; at < owned; at++) {
			const uint8_t *found = memmem(block.data + at, block.size - at, needle.data, needle.size);

			at = found ? (size_t)(found - block.data) : owned;
			if (at >= owned)
				break;

			struct cv_hit hit = { i,
					      offset + at,
					      region->address + (offset + at - region->range.offset),
					      { found, CV_MIN(block.size - at, CV_SEARCH_REACH) },
					      at };

			if (!search->found(search->state, &hit))
				return false;
		}
	}
	return true;
}

int cv_search_run(const struct cv_search *search, const struct cv_host_file *file, const cv_regions *regions,
		  struct cv_error *err)
{
	CV_AUTO(alloc) uint8_t *buffer = cv_alloc_resize(NULL, BLOCK_SIZE + CV_SEARCH_REACH, 1);

	cv_vec_each(region, regions) {
		uint64_t end = region->range.offset + region->range.size;

		for (uint64_t offset = region->range.offset; offset < end;) {
			struct cv_range run = cv_view_next_run(file->view, (struct cv_range){ offset, end - offset });
			size_t size = (size_t)CV_MIN(run.size, BLOCK_SIZE + CV_SEARCH_REACH);
			size_t owned = size < run.size ? BLOCK_SIZE : size;

			if (!size)
				break;
			CV_TRY(cv_view_read(file->view, run.offset, buffer, size, "a section", err));
			if (!search_block(search, region, run.offset, (struct cv_slice){ buffer, size }, owned))
				return 0;
			offset = run.offset + owned;
		}
	}
	return 0;
}
