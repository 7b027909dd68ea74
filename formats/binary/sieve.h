/* Finds any of a few dozen byte patterns in one pass, at nearly the speed of finding one. */
#ifndef CV_BINARY_SIEVE_H
#define CV_BINARY_SIEVE_H

#include "formats/base/cursor.h"

#define CV_SHAPE_LONGEST 64

/** Bytes, of which some may be anything. */
struct cv_shape {
	uint8_t bytes[CV_SHAPE_LONGEST];
	bool any[CV_SHAPE_LONGEST];
	size_t size;
};

/** The shape of @bytes, or of their start if they are too long. */
struct cv_shape cv_shape_of(struct cv_slice bytes);

/** Whether the bytes at @data, of which there must be enough, have @shape. */
bool cv_shape_fits(const struct cv_shape *shape, const uint8_t *data);

#define CV_SIEVE_MOST_SHAPES 64
#define CV_SIEVE_GROUPS 8
#define CV_SIEVE_WIDTH 8

/** A zeroed one is empty. */
struct cv_sieve {
	struct cv_sieve_row {
		struct cv_shape shape;
		size_t anchor; /* where the bytes start that the tables know of it */
		uint64_t word; /* those bytes, and which bits of them count */
		uint64_t mask;
	} rows[CV_SIEVE_MOST_SHAPES];
	size_t count;
	uint64_t members[CV_SIEVE_GROUPS]; /* a bit for each row */
	/* By place after the anchor and by the low half of the byte there: a bit for each group that allows it. */
	uint8_t tables[CV_SIEVE_WIDTH][16];
};

/** Adds @shape, unless the sieve is full; cv_sieve_catches tells. */
void cv_sieve_add(struct cv_sieve *sieve, const struct cv_shape *shape);

/** Whether all bytes that have @shape also start with a shape in @sieve. */
bool cv_sieve_catches(const struct cv_sieve *sieve, const struct cv_shape *shape);

/**
 * The first position from @from to before @to that is the anchor of a shape which lies whole in @bytes; else @to. An
 * anchor is less than CV_SHAPE_LONGEST after its shape's start. Adds the positions that took a closer look to *@looks.
 */
size_t cv_sieve_find(const struct cv_sieve *sieve, struct cv_slice bytes, size_t from, size_t to, uint64_t *looks);

/** The same, as it is done on a CPU with neither AVX2 nor NEON. */
size_t cv_sieve_find_portably(const struct cv_sieve *sieve, struct cv_slice bytes, size_t from, size_t to,
			      uint64_t *looks);

#endif
