#include "formats/binary/magic.h"

#include <string.h>

static const struct {
	uint8_t bytes[CV_MAGIC_LONGEST];
	size_t size;
} magics[CV_MAGICS] = {
	/* With version 1 and a header of 16 bytes, since the first four alone occur as an instruction's operand. */
	[CV_MAGIC_FATBIN] = { { 0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0 }, 8 },
	/* 64 bits, little-endian, version 1. */
	[CV_MAGIC_CUBIN] = { { 0x7f, 'E', 'L', 'F', 2, 1, 1 }, 7 },
	[CV_MAGIC_ZSTD] = { { 0x28, 0xb5, 0x2f, 0xfd }, 4 },
	[CV_MAGIC_PTX] = { { '.', 'v', 'e', 'r', 's', 'i', 'o', 'n' }, 8 },
};

/* The compiler makes SSE2 or NEON of these. */
typedef uint8_t lanes __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

#define STRIDE (4 * sizeof(lanes))

bool cv_magic_starts(enum cv_magic magic, struct cv_slice bytes)
{
	return bytes.size >= magics[magic].size && bytes.data[0] == magics[magic].bytes[0] &&
	       memcmp(bytes.data, magics[magic].bytes, magics[magic].size) == 0;
}

/* All ones in each lane at which the first two bytes of some magic stand. */
static inline halves pairs_at(const uint8_t *at)
{
	lanes first;
	lanes second;

	memcpy(&first, at, sizeof(first));
	memcpy(&second, at + 1, sizeof(second));
#define PAIR(magic) ((first == magics[magic].bytes[0]) & (second == magics[magic].bytes[1]))
	return (halves)(PAIR(CV_MAGIC_FATBIN) | PAIR(CV_MAGIC_CUBIN) | PAIR(CV_MAGIC_ZSTD) | PAIR(CV_MAGIC_PTX));
#undef PAIR
}

static inline bool any(halves found)
{
	return (found[0] | found[1]) != 0;
}

static size_t search_singly(struct cv_slice bytes, size_t from, size_t to, enum cv_magic *magic)
{
	for (; from < to; from++) {
		for (*magic = 0; *magic < CV_MAGICS; ++*magic) {
			if (cv_magic_starts(*magic, (struct cv_slice){ bytes.data + from, bytes.size - from }))
				return from;
		}
	}
	return to;
}

size_t cv_magic_find(struct cv_slice bytes, enum cv_magic *magic)
{
	size_t at = 0;

	for (; bytes.size - at > STRIDE; at += STRIDE) {
		const uint8_t *data = bytes.data + at;

		if (!any(pairs_at(data) | pairs_at(data + 16) | pairs_at(data + 32) | pairs_at(data + 48)))
			continue;
		for (size_t from = at; from < at + STRIDE; from += sizeof(lanes)) {
			size_t to = from + sizeof(lanes);
			size_t found = any(pairs_at(bytes.data + from)) ? search_singly(bytes, from, to, magic) : to;

			if (found < to)
				return found;
		}
	}
	return search_singly(bytes, at, bytes.size, magic);
}
