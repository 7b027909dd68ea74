#include "formats/binary/gleaner.h"

#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"

/* For the finds, and again for the extras. */
#define MOST_KEPT (4 * CV_MIB)

/* With a closer look more often than this, reading the file again is quicker. */
#define BYTES_PER_LOOK 16
#define FREE_LOOKS 65536

#define LONGEST_PADDING (64 * CV_KIB)

struct cv_gleaner *cv_gleaner_create(struct cv_rereader *rereader)
{
	struct cv_gleaner *gleaner = cv_alloc(1, sizeof(*gleaner));

	gleaner->rereader = rereader;
	rereader->expect(rereader);
	return gleaner;
}

void cv_gleaner_destroy(struct cv_gleaner *gleaner)
{
	if (!gleaner)
		return;
	cv_excerpts_deinit(&gleaner->finds);
	cv_excerpts_deinit(&gleaner->extras);
	cv_arena_deinit(&gleaner->arena);
	free(gleaner);
}

static int compare_offsets(const void *left, const void *right)
{
	return CV_COMPARE(((const struct cv_range *)left)->offset, ((const struct cv_range *)right)->offset);
}

void cv_gleaner_wish(struct cv_gleaner *gleaner, struct cv_range range)
{
	cv_vec_push(&gleaner->arena, &gleaner->wishes, range);
	cv_vec_sort(&gleaner->wishes, compare_offsets);
}

static void keep_extra(struct cv_gleaner *gleaner, uint64_t offset, struct cv_slice bytes, struct cv_range wish)
{
	struct cv_range kept = cv_range_overlap((struct cv_range){ offset, bytes.size }, wish);

	if (kept.size && gleaner->extras.bytes.size + kept.size <= MOST_KEPT)
		cv_excerpts_add(&gleaner->extras, kept.offset,
				(struct cv_slice){ bytes.data + (kept.offset - offset), (size_t)kept.size });
}

/* Sieves the positions that are new in @bytes, which end at @end, but for the last @left of them. */
static void sieve(struct cv_gleaner *gleaner, struct cv_slice bytes, uint64_t end, size_t left)
{
	uint64_t offset = end - bytes.size;
	size_t to = bytes.size - CV_MIN(left, bytes.size);

	for (size_t at = (size_t)(gleaner->sieved - offset); at < to && !gleaner->gave_up; at++) {
		at = cv_sieve_find(&gleaner->sieve, bytes, at, to, &gleaner->looks);
		if (at < to) {
			size_t start = at - CV_MIN(at, CV_SHAPE_LONGEST);
			size_t stop = CV_MIN(at + CV_GLEANER_AHEAD, bytes.size);

			cv_excerpts_add(&gleaner->finds, offset + start,
					(struct cv_slice){ bytes.data + start, stop - start });
		}
		gleaner->gave_up =
			gleaner->finds.bytes.size > MOST_KEPT || gleaner->looks > end / BYTES_PER_LOOK + FREE_LOOKS;
	}
	gleaner->sieved = CV_MAX(gleaner->sieved, offset + to);
}

static void carry_end_of(struct cv_gleaner *gleaner, struct cv_slice bytes)
{
	gleaner->carried = CV_MIN(bytes.size, CV_GLEANER_SPAN);
	memmove(gleaner->carry, bytes.data + (bytes.size - gleaner->carried), gleaner->carried);
}

void cv_gleaner_finish(struct cv_gleaner *gleaner)
{
	sieve(gleaner, (struct cv_slice){ gleaner->carry, gleaner->carried }, gleaner->fed, 0);
	gleaner->carried = 0;
}

/* The zeros between two fatbins will be checked. */
static void keep_padding(struct cv_gleaner *gleaner, uint64_t offset, struct cv_slice bytes)
{
	size_t size = 0;

	while (size < CV_MIN(bytes.size, LONGEST_PADDING) && !bytes.data[size])
		size++;
	keep_extra(gleaner, offset, bytes, (struct cv_range){ offset, size });
}

void cv_gleaner_feed(struct cv_gleaner *gleaner, uint64_t offset, struct cv_slice bytes)
{
	if (offset != gleaner->fed) {
		cv_gleaner_finish(gleaner);
		gleaner->sieved = offset;
		keep_padding(gleaner, offset, bytes);
	}
	cv_vec_each(wish, &gleaner->wishes)
		keep_extra(gleaner, offset, bytes, *wish);

	/* What straddles two pieces is sieved in a copy that joins them. */
	size_t joined = CV_MIN(bytes.size, CV_GLEANER_SPAN);
	struct cv_slice seam = { gleaner->carry, gleaner->carried + joined };

	memcpy(gleaner->carry + gleaner->carried, bytes.data, joined);
	sieve(gleaner, seam, offset + joined, CV_GLEANER_AHEAD);
	gleaner->fed = offset + bytes.size;
	if (joined < bytes.size)
		sieve(gleaner, bytes, gleaner->fed, CV_GLEANER_AHEAD);
	carry_end_of(gleaner, joined < bytes.size ? bytes : seam);
}

bool cv_gleaner_has_all(const struct cv_gleaner *gleaner, const struct cv_shape *shape)
{
	return !gleaner->gave_up && cv_sieve_catches(&gleaner->sieve, shape);
}

int cv_gleaner_read(struct cv_gleaner *gleaner, uint64_t offset, void *buffer, size_t size, struct cv_error *err)
{
	if (cv_excerpts_copy(&gleaner->finds, offset, buffer, size) ||
	    cv_excerpts_copy(&gleaner->extras, offset, buffer, size))
		return 0;

	int status = gleaner->rereader->read(gleaner->rereader, offset, buffer, size, err);

	if (status < 0 && (!gleaner->failure.code || status == CV_EOUTPUT))
		gleaner->failure = *err;
	return status;
}
