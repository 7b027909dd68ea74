#include "formats/container/archive/extent.h"

#include <inttypes.h>
#include <string.h>

static int verify(const struct cv_extent_stream *member, struct cv_error *err)
{
	const struct cv_extent *extent = &member->extent;

	if (member->pulled < extent->size)
		return cv_error_set(err, CV_ETRUNCATED,
				    "offset 0x%" PRIx64 ": expected the %" PRIu64
				    " bytes that the archive declares, but the member ends here",
				    member->pulled, extent->size);
	if (extent->has_crc && member->crc != extent->crc)
		return cv_error_set(err, CV_ECORRUPT,
				    "offset 0x%" PRIx64 ": expected CRC-32 %08" PRIx32 ", found %08" PRIx32,
				    member->pulled, extent->crc, member->crc);
	return 0;
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_extent_stream *member = (struct cv_extent_stream *)stream;
	struct cv_stream *source = member->extent.codec ? &member->decoder.stream : &member->stored.stream;
	uint64_t left = member->extent.size - member->pulled;
	int status = cv_stream_read(source, buffer, capacity, size, err);

	if (*size > left) {
		*size = (size_t)left;
		member->pulled += left;
		return cv_error_set(err, CV_ECORRUPT,
				    "offset 0x%" PRIx64 ": expected the end that the archive declares, found more data",
				    member->extent.size);
	}
	member->pulled += *size;
	if (member->extent.has_crc)
		member->crc = cv_codec_crc32(member->crc, buffer, *size);
	CV_TRY(status);
	return *size ? 0 : verify(member, err);
}

void cv_extent_stream_open(struct cv_extent_stream *member, const struct cv_stream *archive,
			   const struct cv_extent *extent, const struct cv_expansion *expansion)
{
	*member = (struct cv_extent_stream){ .extent = *extent };
	cv_stream_init(&member->stream, pull, extent->size);
	cv_fd_stream_init(&member->stored, archive->fd, archive->fd_offset + extent->offset, extent->stored_size);
	if (extent->codec) {
		cv_decoder_init(&member->decoder, extent->codec, &member->stored.stream, expansion);
	} else if (extent->stored_size == extent->size) {
		member->stream.fd = archive->fd;
		member->stream.fd_offset = member->stored.stream.fd_offset;
	}
}

void cv_extent_stream_close(struct cv_extent_stream *member)
{
	cv_decoder_deinit(&member->decoder);
}

/* @out has one extra byte, which is written only if the member holds more than it declares. */
static bool decode_whole(const struct cv_codec *codec, struct cv_slice in, uint8_t *out, size_t size)
{
	struct cv_codec_buffers buffers = { .in = (uint8_t *)in.data, .in_left = in.size, .out_left = size + 1 };

	buffers.out = out;
	return codec->whole(&buffers) && buffers.out_left == 1;
}

bool cv_extent_unpack(const struct cv_extent *extent, struct cv_slice stored, uint8_t *out)
{
	size_t size = (size_t)extent->size;

	if (stored.size < extent->stored_size)
		return false;
	stored.size = (size_t)extent->stored_size;
	if (extent->codec ? !decode_whole(extent->codec, stored, out, size) : stored.size != size)
		return false;
	if (!extent->codec && size)
		memcpy(out, stored.data, size);
	return !extent->has_crc || cv_codec_crc32(0, out, size) == extent->crc;
}
