/*
 * Decodes one raw LZ4 block piece by piece. liblz4 needs all of a block and all of its output in memory at once,
 * so this serves the rare block that is too large for that, and liblz4 all others.
 */
#ifndef CV_DEVICE_LZ4_BLOCK_H
#define CV_DEVICE_LZ4_BLOCK_H

#include "formats/stream/seekable.h"

/** A match reaches back at most this far. */
#define CV_LZ4_HISTORY (64 * CV_KIB)

struct cv_lz4_block {
	struct cv_span in;
	uint64_t consumed;
	uint64_t produced;

	/* What is left of the current sequence. */
	uint8_t token;
	uint64_t literals;
	bool match_follows;
	uint64_t match;
	size_t distance;

	uint8_t *history; /* CV_LZ4_HISTORY bytes, in which output n is at n modulo that size */
};

/** Puts up to @capacity bytes in @buffer, and fewer only at the end of the block. */
CV_MUST_CHECK int cv_lz4_block_read(struct cv_lz4_block *block, uint8_t *buffer, size_t capacity, size_t *size,
				    struct cv_error *err);

#endif
