#include "formats/base/digest.h"

#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <nettle/version.h>

void cv_hasher_init(struct cv_hasher *hasher, unsigned wanted)
{
	hasher->wanted = wanted;
	sha1_init(&hasher->sha1);
	sha256_init(&hasher->sha256);
	sha512_init(&hasher->sha512);
}

void cv_hasher_update(struct cv_hasher *hasher, const void *bytes, size_t size)
{
	if (hasher->wanted & CV_SHA1)
		sha1_update(&hasher->sha1, size, bytes);
	if (hasher->wanted & CV_SHA256)
		sha256_update(&hasher->sha256, size, bytes);
	if (hasher->wanted & CV_SHA512)
		sha512_update(&hasher->sha512, size, bytes);
}

static const char *finish(struct cv_arena *arena, const struct nettle_hash *hash, void *state)
{
	uint8_t digest[SHA512_DIGEST_SIZE];

#if NETTLE_VERSION_MAJOR >= 4
	hash->digest(state, digest);
#else
	hash->digest(state, hash->digest_size, digest);
#endif
	return cv_digest_hex(arena, digest, hash->digest_size);
}

struct cv_digests cv_hasher_finish(struct cv_hasher *hasher, struct cv_arena *arena)
{
	return (struct cv_digests){
		.sha1 = hasher->wanted & CV_SHA1 ? finish(arena, &nettle_sha1, &hasher->sha1) : NULL,
		.sha256 = hasher->wanted & CV_SHA256 ? finish(arena, &nettle_sha256, &hasher->sha256) : NULL,
		.sha512 = hasher->wanted & CV_SHA512 ? finish(arena, &nettle_sha512, &hasher->sha512) : NULL,
	};
}

struct cv_digests cv_digests_of(struct cv_arena *arena, const void *bytes, size_t size, unsigned wanted)
{
	struct cv_hasher hasher;

	cv_hasher_init(&hasher, wanted);
	cv_hasher_update(&hasher, bytes, size);
	return cv_hasher_finish(&hasher, arena);
}

const char *cv_digest_hex(struct cv_arena *arena, const uint8_t *bytes, size_t size)
{
	char *hex = cv_arena_alloc(arena, 2 * size + 1, 1);

	base16_encode_update(hex, size, bytes);
	return hex;
}
