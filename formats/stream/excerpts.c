#include "formats/stream/excerpts.h"

#include <string.h>

void cv_excerpts_deinit(struct cv_excerpts *excerpts)
{
	cv_arena_deinit(&excerpts->arena);
	cv_buffer_deinit(&excerpts->bytes);
	*excerpts = (struct cv_excerpts){ 0 };
}

void cv_excerpts_add(struct cv_excerpts *excerpts, uint64_t offset, struct cv_slice bytes)
{
	cv_ranges *ranges = &excerpts->ranges;
	uint64_t end = ranges->count ? cv_range_end(ranges->items[ranges->count - 1]) : 0;
	size_t known = end > offset ? (size_t)CV_MIN(end - offset, bytes.size) : 0;

	if (known == bytes.size)
		return;
	if (!ranges->count || end < offset) {
		cv_vec_push(&excerpts->arena, ranges, ((struct cv_range){ offset, 0 }));
		cv_vec_push(&excerpts->arena, &excerpts->places, excerpts->bytes.size);
	}
	ranges->items[ranges->count - 1].size += bytes.size - known;
	cv_buffer_append(&excerpts->bytes, bytes.data + known, bytes.size - known);
}

struct cv_range cv_excerpts_next_run(const struct cv_excerpts *excerpts, struct cv_range range)
{
	size_t index = cv_ranges_after(&excerpts->ranges, range.offset);

	return index < excerpts->ranges.count ? cv_range_overlap(excerpts->ranges.items[index], range) :
						(struct cv_range){ 0 };
}

bool cv_excerpts_copy(const struct cv_excerpts *excerpts, uint64_t offset, void *buffer, size_t size)
{
	size_t index = cv_ranges_after(&excerpts->ranges, offset);

	if (index == excerpts->ranges.count)
		return false;

	struct cv_range held = excerpts->ranges.items[index];

	if (offset < held.offset || size > cv_range_end(held) - offset)
		return false;
	memcpy(buffer, excerpts->bytes.data + excerpts->places.items[index] + (offset - held.offset), size);
	return true;
}
