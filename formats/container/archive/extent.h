/* A member that lies at a known place in a file, and the stream that unpacks it and checks it against its header. */
#ifndef CV_ARCHIVE_EXTENT_H
#define CV_ARCHIVE_EXTENT_H

#include "formats/container/compression/decoder.h"

struct cv_extent {
	uint64_t offset;	      /* in the archive */
	uint64_t stored_size;	      /* no more than the archive has */
	uint64_t size;		      /* unpacked, as declared */
	const struct cv_codec *codec; /* NULL when it is stored plain */
	uint32_t crc;
	bool has_crc;
};

struct cv_extent_stream {
	struct cv_stream stream; /* has a descriptor when the member is whole and stored plain */
	struct cv_extent extent;
	struct cv_fd_stream stored;
	struct cv_decoder decoder;
	uint64_t pulled;
	uint32_t crc;
};

/** Opens @extent of @archive, of which it uses only the descriptor. */
void cv_extent_stream_init(struct cv_extent_stream *member, const struct cv_stream *archive,
			   const struct cv_extent *extent, const struct cv_expansion *expansion);
void cv_extent_stream_deinit(struct cv_extent_stream *member);
#define cv_extent_stream_cleanup cv_extent_stream_deinit

#endif
