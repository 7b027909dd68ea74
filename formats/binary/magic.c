#include "formats/binary/magic.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "formats/binary/lanes.h"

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

#define STRIDE (4 * sizeof(cv_lanes))

bool cv_magic_starts(enum cv_magic magic, struct cv_slice bytes)
{
	return bytes.size >= magics[magic].size && bytes.data[0] == magics[magic].bytes[0] &&
	       memcmp(bytes.data, magics[magic].bytes, magics[magic].size) == 0;
}

/* All ones in each lane at which the first two bytes of some magic stand. */
static inline cv_lanes pairs_at(const uint8_t *at)
{
	cv_lanes first = cv_lanes_at(at);
	cv_lanes second = cv_lanes_at(at + 1);

#define PAIR(magic) ((first == magics[magic].bytes[0]) & (second == magics[magic].bytes[1]))
	return (cv_lanes)(PAIR(CV_MAGIC_FATBIN) | PAIR(CV_MAGIC_CUBIN) | PAIR(CV_MAGIC_ZSTD) | PAIR(CV_MAGIC_PTX));
#undef PAIR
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

size_t cv_magic_find_portably(struct cv_slice bytes, enum cv_magic *magic)
{
	size_t at = 0;

	for (; bytes.size - at > STRIDE; at += STRIDE) {
		const uint8_t *data = bytes.data + at;

		if (!cv_lanes_any(pairs_at(data) | pairs_at(data + 16) | pairs_at(data + 32) | pairs_at(data + 48)))
			continue;
		for (size_t from = at; from < at + STRIDE; from += sizeof(cv_lanes)) {
			size_t to = from + sizeof(cv_lanes);
			size_t found =
				cv_lanes_any(pairs_at(bytes.data + from)) ? search_singly(bytes, from, to, magic) : to;

			if (found < to)
				return found;
		}
	}
	return search_singly(bytes, at, bytes.size, magic);
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))
#define LOW_BITS(magic) (magics[magic].bytes[0] & 15)

/* The magics differ in the low four bits of their first bytes, so those bits can look up what must stand at @index. */
AVX2 static inline __m256i table_for(size_t index)
{
	uint8_t table[16];

	/* Where no magic belongs, a byte that does not have these low bits. */
	memset(table, magics[0].bytes[0], sizeof(table));
	for (enum cv_magic magic = 0; magic < CV_MAGICS; magic++)
		table[LOW_BITS(magic)] = magics[magic].bytes[index];
	return _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
}

/* A bit for each of 32 places at which the first three bytes of some magic stand. */
AVX2 static inline uint64_t triples_at(const uint8_t *at, const __m256i tables[3])
{
	__m256i first = _mm256_loadu_si256((const __m256i *)at);

#define IS_EXPECTED(index)                                                     \
	_mm256_cmpeq_epi8(_mm256_loadu_si256((const __m256i *)(at + (index))), \
			  _mm256_shuffle_epi8(tables[index], first))
	return (uint32_t)_mm256_movemask_epi8(IS_EXPECTED(0) & IS_EXPECTED(1) & IS_EXPECTED(2));
#undef IS_EXPECTED
}

AVX2 static size_t find_with_avx2(struct cv_slice bytes, enum cv_magic *magic)
{
	const __m256i tables[] = { table_for(0), table_for(1), table_for(2) };
	const size_t reach = STRIDE + CV_COUNT(tables) - 1;

	if (bytes.size < reach)
		return cv_magic_find_portably(bytes, magic);
	for (size_t next = 0; next < bytes.size - (reach - STRIDE); next += STRIDE) {
		/* The last stride goes over some bytes again, and so ends with the end. */
		size_t at = CV_MIN(next, bytes.size - reach);
		uint64_t places = triples_at(bytes.data + at, tables) | triples_at(bytes.data + at + 32, tables) << 32;

		for (; places; places &= places - 1) {
			size_t place = at + (size_t)__builtin_ctzll(places);

			if (search_singly(bytes, place, place + 1, magic) == place)
				return place;
		}
	}
	return bytes.size;
}
#endif

size_t cv_magic_find(struct cv_slice bytes, enum cv_magic *magic)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("avx2"))
		return find_with_avx2(bytes, magic);
#endif
	return cv_magic_find_portably(bytes, magic);
}
