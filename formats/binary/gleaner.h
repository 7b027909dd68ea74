/*
 * Stands in for a copy of a large file whose stream can be read again. As the bytes pass, it keeps the surroundings of
 * each shape in its sieve, which is all that a search for one has to read, and a few ranges that are likely to be
 * wanted. Whatever else is asked for later comes from the stream's rereader: a bad guess costs time, never a result.
 */
#ifndef CV_BINARY_GLEANER_H
#define CV_BINARY_GLEANER_H

#include "formats/base/stream.h"
#include "formats/binary/excerpts.h"
#include "formats/binary/sieve.h"

/** How many bytes after a shape are kept with it. */
#define CV_GLEANER_REACH 256

#define CV_GLEANER_AHEAD (CV_SHAPE_LONGEST + CV_GLEANER_REACH)
#define CV_GLEANER_SPAN (CV_SHAPE_LONGEST + CV_GLEANER_AHEAD)

struct cv_gleaner {
	struct cv_rereader *rereader;
	struct cv_sieve sieve;
	struct cv_arena arena;
	cv_ranges wishes; /* by offset */

	struct cv_excerpts finds;
	struct cv_excerpts extras;
	bool gave_up; /* on the finds, since there were too many, or too many near misses */
	uint64_t looks;

	uint64_t fed;	 /* the offset after the last byte so far */
	uint64_t sieved; /* the positions before this one are done */
	size_t carried;	 /* bytes in @carry, which end at @fed */
	uint8_t carry[2 * CV_GLEANER_SPAN];

	struct cv_error failure; /* of the rereader; its code is 0 while there is none */
};

/** A gleaner with an empty sieve, which tells @rereader to expect it. */
struct cv_gleaner *cv_gleaner_create(struct cv_rereader *rereader) CV_NEVER_NULL;

/** Takes NULL too. */
void cv_gleaner_destroy(struct cv_gleaner *gleaner);

/** Asks, before anything is fed, that @range be kept. */
void cv_gleaner_wish(struct cv_gleaner *gleaner, struct cv_range range);

/** Takes the file's @bytes at @offset. They come in order, and only holes are left out. */
void cv_gleaner_feed(struct cv_gleaner *gleaner, uint64_t offset, struct cv_slice bytes);

/** Says that all has been fed. */
void cv_gleaner_finish(struct cv_gleaner *gleaner);

/** Whether the finds hold each occurrence of @shape, with its reach as far as no hole cuts that short. */
bool cv_gleaner_has_all(const struct cv_gleaner *gleaner, const struct cv_shape *shape);

/** Copies @size bytes from @offset, which must lie in the file. A failure is also kept in the gleaner. */
CV_MUST_CHECK int cv_gleaner_read(struct cv_gleaner *gleaner, uint64_t offset, void *buffer, size_t size,
				  struct cv_error *err);

#endif
