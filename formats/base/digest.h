/* SHA-1, SHA-256 and SHA-512 of the same bytes in one pass (Nettle). */
#ifndef CV_BASE_DIGEST_H
#define CV_BASE_DIGEST_H

#include <nettle/sha1.h>
#include <nettle/sha2.h>

#include "formats/base/arena.h"

enum { CV_SHA1 = 1, CV_SHA256 = 2, CV_SHA512 = 4 };

/** Lower-case hex; NULL for one that was not asked for. */
struct cv_digests {
	const char *sha1;
	const char *sha256;
	const char *sha512;
};

struct cv_hasher {
	unsigned wanted;
	struct sha1_ctx sha1;
	struct sha256_ctx sha256;
	struct sha512_ctx sha512;
};

/** @wanted is a set of CV_SHA* bits, and may be empty. A hasher needs no release. */
void cv_hasher_init(struct cv_hasher *hasher, unsigned wanted);
void cv_hasher_update(struct cv_hasher *hasher, const void *bytes, size_t size);
struct cv_digests cv_hasher_finish(struct cv_hasher *hasher, struct cv_arena *arena);

struct cv_digests cv_digests_of(struct cv_arena *arena, const void *bytes, size_t size, unsigned wanted);

/** @size bytes as lower-case hex. */
const char *cv_digest_hex(struct cv_arena *arena, const uint8_t *bytes, size_t size);

#endif
