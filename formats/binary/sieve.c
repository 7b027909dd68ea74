/*
 * The shapes are dealt into eight groups. For each of eight neighbouring bytes, one table lookup on many bytes at once
 * tells which groups allow it there; only a position that some group allows throughout is compared with its shapes.
 */
#include "formats/binary/sieve.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#define HALVES 16
#define STRIDE 32

struct cv_shape cv_shape_of(struct cv_slice bytes)
{
	struct cv_shape shape = { .size = CV_MIN(bytes.size, CV_SHAPE_LONGEST) };

	memcpy(shape.bytes, bytes.data, shape.size);
	return shape;
}

bool cv_shape_fits(const struct cv_shape *shape, const uint8_t *data)
{
	for (size_t i = 0; i < shape->size; i++) {
		if (!shape->any[i] && shape->bytes[i] != data[i])
			return false;
	}
	return true;
}

static bool is_fixed(const struct cv_shape *shape, size_t index)
{
	return index < shape->size && !shape->any[index];
}

static bool starts_with(const struct cv_shape *shape, const struct cv_shape *start)
{
	for (size_t i = 0; i < start->size; i++) {
		if (!start->any[i] && !is_fixed(shape, i))
			return false;
	}
	return start->size <= shape->size && cv_shape_fits(start, shape->bytes);
}

bool cv_sieve_catches(const struct cv_sieve *sieve, const struct cv_shape *shape)
{
	for (size_t i = 0; i < sieve->count; i++) {
		if (starts_with(shape, &sieve->rows[i].shape))
			return true;
	}
	return false;
}

/* The stretch that tells most. Zeros tell little, since binaries are full of them. */
static size_t choose_anchor(const struct cv_shape *shape)
{
	size_t best = 0;
	size_t best_worth = 0;

	for (size_t anchor = 0; anchor < shape->size; anchor++) {
		size_t worth = 0;

		for (size_t i = anchor; i < anchor + CV_SIEVE_WIDTH; i++)
			worth += !is_fixed(shape, i) ? 0 : shape->bytes[i] % HALVES ? 2 : 1;
		if (is_fixed(shape, anchor) && worth > best_worth) {
			best = anchor;
			best_worth = worth;
		}
	}
	return best;
}

static bool row_allows(const struct cv_sieve_row *row, size_t place, size_t half)
{
	return row &&
	       (!is_fixed(&row->shape, row->anchor + place) || row->shape.bytes[row->anchor + place] % HALVES == half);
}

/* How much would pass for @group, with @row added to it unless that is NULL. A zero counts as many. */
static uint64_t leak(const struct cv_sieve *sieve, size_t group, const struct cv_sieve_row *row)
{
	uint64_t product = 1;

	for (size_t place = 0; place < CV_SIEVE_WIDTH; place++) {
		uint64_t allowed = 0;

		for (size_t half = 0; half < HALVES; half++) {
			if (sieve->tables[place][half] >> group & 1 || row_allows(row, place, half))
				allowed += half ? 1 : 6;
		}
		product *= allowed;
	}
	return product;
}

static size_t choose_group(const struct cv_sieve *sieve, const struct cv_sieve_row *row)
{
	uint64_t least = UINT64_MAX;
	size_t best = 0;

	for (size_t group = 0; group < CV_SIEVE_GROUPS; group++) {
		uint64_t more = leak(sieve, group, row) - leak(sieve, group, NULL);

		if (more < least) {
			least = more;
			best = group;
		}
	}
	return best;
}

void cv_sieve_add(struct cv_sieve *sieve, const struct cv_shape *shape)
{
	if (sieve->count == CV_SIEVE_MOST_SHAPES || !shape->size || cv_sieve_catches(sieve, shape))
		return;

	struct cv_sieve_row *row = &sieve->rows[sieve->count];

	*row = (struct cv_sieve_row){ .shape = *shape, .anchor = choose_anchor(shape) };

	size_t group = choose_group(sieve, row);

	sieve->members[group] |= (uint64_t)1 << sieve->count++;
	for (size_t place = 0; place < CV_SIEVE_WIDTH; place++) {
		for (size_t half = 0; half < HALVES; half++)
			sieve->tables[place][half] |= (uint8_t)(row_allows(row, place, half) << group);
		if (is_fixed(shape, row->anchor + place)) {
			((uint8_t *)&row->word)[place] = shape->bytes[row->anchor + place];
			((uint8_t *)&row->mask)[place] = UINT8_MAX;
		}
	}
}

/* Whether a shape of any of the @groups has its anchor at @at. */
static inline bool look(const struct cv_sieve *sieve, struct cv_slice bytes, size_t at, unsigned groups)
{
	uint64_t rows = 0;
	uint64_t word = 0;

	if (bytes.size - at >= sizeof(word))
		memcpy(&word, bytes.data + at, sizeof(word));
	else
		memcpy(&word, bytes.data + at, bytes.size - at);
	for (; groups; groups &= groups - 1)
		rows |= sieve->members[__builtin_ctz(groups)];
	for (; rows; rows &= rows - 1) {
		const struct cv_sieve_row *row = &sieve->rows[__builtin_ctzll(rows)];

		if ((word & row->mask) == row->word && row->anchor <= at &&
		    row->shape.size <= bytes.size - (at - row->anchor) &&
		    cv_shape_fits(&row->shape, bytes.data + (at - row->anchor)))
			return true;
	}
	return false;
}

size_t cv_sieve_find_portably(const struct cv_sieve *sieve, struct cv_slice bytes, size_t from, size_t to,
			      uint64_t *looks)
{
	for (; from < to; from++) {
		const uint8_t *data = bytes.data + from;
		unsigned groups = UINT8_MAX;

		if (bytes.size - from >= CV_SIEVE_WIDTH) {
#pragma GCC unroll 8
			for (size_t place = 0; place < CV_SIEVE_WIDTH; place++)
				groups &= sieve->tables[place][data[place] % HALVES];
		}
		*looks += groups != 0;
		if (groups && look(sieve, bytes, from, groups))
			return from;
	}
	return to;
}

/*
 * screen() sets, for each of STRIDE positions from @data on, the @groups that allow it. It returns a bit for each
 * position that has any, and may leave @groups alone when none does.
 */
#if defined(__x86_64__)
#define WITH_VECTORS __attribute__((target("avx2")))
#define HAS_VECTORS __builtin_cpu_supports("avx2")
#define LOAD_TABLE(bytes) _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(bytes)))
typedef __m256i table;

WITH_VECTORS static inline uint32_t screen(const table *tables, const uint8_t *data, uint8_t groups[STRIDE])
{
	__m256i allowed = _mm256_set1_epi8(-1);

#pragma GCC unroll 8
	for (size_t place = 0; place < CV_SIEVE_WIDTH; place++)
		allowed &= _mm256_shuffle_epi8(tables[place], _mm256_loadu_si256((const __m256i *)(data + place)) &
								      _mm256_set1_epi8(HALVES - 1));
	if (_mm256_testz_si256(allowed, allowed))
		return 0;
	_mm256_storeu_si256((__m256i *)groups, allowed);
	return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(allowed, _mm256_setzero_si256()));
}
#elif defined(__aarch64__)
#define WITH_VECTORS
#define HAS_VECTORS true
#define LOAD_TABLE(bytes) vld1q_u8(bytes)
typedef uint8x16_t table;

static inline uint32_t screen(const table *tables, const uint8_t *data, uint8_t groups[STRIDE])
{
	uint8x16_t low = vdupq_n_u8(UINT8_MAX);
	uint8x16_t high = low;
	uint32_t places = 0;

#pragma GCC unroll 8
	for (size_t place = 0; place < CV_SIEVE_WIDTH; place++) {
		low &= vqtbl1q_u8(tables[place], vld1q_u8(data + place) & vdupq_n_u8(HALVES - 1));
		high &= vqtbl1q_u8(tables[place], vld1q_u8(data + sizeof(low) + place) & vdupq_n_u8(HALVES - 1));
	}
	if (!vmaxvq_u8(low | high))
		return 0;
	vst1q_u8(groups, low);
	vst1q_u8(groups + sizeof(low), high);
	for (size_t at = 0; at < STRIDE; at++)
		places |= (uint32_t)(groups[at] != 0) << at;
	return places;
}
#endif

#ifdef HAS_VECTORS
/* Moves *@at by strides to the first with any @groups, but not to @end. On its own, so the tables stay in registers. */
WITH_VECTORS __attribute__((noinline)) static uint32_t skip(const struct cv_sieve *sieve, const uint8_t **at,
							    const uint8_t *end, uint8_t groups[STRIDE])
{
	table tables[CV_SIEVE_WIDTH];
	const uint8_t *data = *at;
	uint32_t places = 0;

#pragma GCC unroll 8
	for (size_t place = 0; place < CV_SIEVE_WIDTH; place++)
		tables[place] = LOAD_TABLE(sieve->tables[place]);
	while (data < end && !(places = screen(tables, data, groups)))
		data += STRIDE;
	*at = data;
	return places;
}

static size_t find_with_vectors(const struct cv_sieve *sieve, struct cv_slice bytes, size_t from, size_t to,
				uint64_t *looks)
{
	const uint8_t *end = bytes.data + CV_MIN(to, bytes.size - CV_MIN(bytes.size, STRIDE + CV_SIEVE_WIDTH));
	const uint8_t *data = bytes.data + from;
	uint8_t groups[STRIDE];

	for (uint32_t places; (places = skip(sieve, &data, end, groups)); data += STRIDE) {
		for (; places; places &= places - 1) {
			size_t lane = (size_t)__builtin_ctz(places);
			size_t at = (size_t)(data - bytes.data) + lane;

			if (at >= to)
				return to;
			++*looks;
			if (look(sieve, bytes, at, groups[lane]))
				return at;
		}
	}
	return cv_sieve_find_portably(sieve, bytes, (size_t)(data - bytes.data), to, looks);
}
#endif

size_t cv_sieve_find(const struct cv_sieve *sieve, struct cv_slice bytes, size_t from, size_t to, uint64_t *looks)
{
#ifdef HAS_VECTORS
	if (HAS_VECTORS)
		return find_with_vectors(sieve, bytes, from, to, looks);
#endif
	return cv_sieve_find_portably(sieve, bytes, from, to, looks);
}
