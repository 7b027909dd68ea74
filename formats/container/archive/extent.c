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

int cv_extent_measure_header(const struct cv_extent *extent, const struct cv_stream *archive, uint64_t offset,
			     uint64_t *size, struct cv_error *err)
{
	uint8_t start[32];
	struct cv_slice bytes = { start, 0 };

	CV_TRY(cv_stream_read_at(archive, offset, start, sizeof(start), &bytes.size, err));
	return extent->measure_header(cv_cursor_over(bytes, offset), size, err);
}

static bool reaches_next(const struct cv_extent *extent, uint64_t header_size)
{
	return extent->next_header && extent->offset + header_size + extent->stored_size > extent->next_header;
}

/* Moves @extent past its header, if it has one. */
static int skip_header(struct cv_extent *extent, const struct cv_stream *archive, struct cv_error *err)
{
	uint64_t size;
	uint64_t next_size;

	if (!extent->measure_header)
		return 0;
	CV_TRY(cv_extent_measure_header(extent, archive, extent->offset, &size, err));
	/* Where no header stands, it is the other member that is wrong, and reported. */
	if (reaches_next(extent, size) &&
	    cv_extent_measure_header(extent, archive, extent->next_header, &next_size, err) == 0)
		return cv_error_set(
			err, CV_ECORRUPT,
			"offset 0x%" PRIx64
			" of the archive: expected data of its own, but it overlaps a member that starts at 0x%" PRIx64,
			extent->offset, extent->next_header);
	extent->offset += CV_MIN(size, archive->size - extent->offset);
	extent->stored_size = CV_MIN(extent->stored_size, archive->size - extent->offset);
	return 0;
}

int cv_extent_stream_open(struct cv_extent_stream *member, const struct cv_stream *archive,
			  const struct cv_extent *extent, const struct cv_expansion *expansion, struct cv_error *err)
{
	*member = (struct cv_extent_stream){ .extent = *extent };
	CV_TRY(skip_header(&member->extent, archive, err));
	extent = &member->extent;
	cv_stream_init(&member->stream, pull, extent->size);
	cv_fd_stream_init(&member->stored, archive->fd, archive->fd_offset + extent->offset, extent->stored_size);
	if (extent->codec) {
		cv_decoder_init(&member->decoder, extent->codec, &member->stored.stream, expansion);
	} else if (extent->stored_size == extent->size) {
		member->stream.fd = archive->fd;
		member->stream.fd_offset = member->stored.stream.fd_offset;
	}
	return 0;
}

void cv_extent_stream_close(struct cv_extent_stream *member)
{
	cv_decoder_deinit(&member->decoder);
}

/* The byte to spare shows a member that holds more than it declares. */
static bool decode_whole(const struct cv_codec *codec, struct cv_slice in, uint8_t *out, size_t size)
{
	struct cv_codec_buffers buffers = { .in = (uint8_t *)in.data, .in_left = in.size, .out_left = size + 1 };

	buffers.out = out;
	return codec->whole(&buffers) && buffers.out_left == 1;
}

bool cv_extent_unpack(const struct cv_extent *extent, struct cv_slice stored, uint8_t *out, uint64_t *start)
{
	struct cv_cursor in = cv_cursor_over(stored, extent->offset);
	size_t size = (size_t)extent->size;
	struct cv_cursor data;
	struct cv_error ignored;
	uint64_t header = 0;

	if ((extent->measure_header && extent->measure_header(in, &header, &ignored) < 0) ||
	    reaches_next(extent, header) ||
	    cv_cursor_at(&in, header, extent->stored_size, "a member", &data, &ignored) < 0)
		return false;
	*start = extent->offset + header;
	if (extent->codec ? !decode_whole(extent->codec, data.bytes, out, size) : data.bytes.size != size)
		return false;
	if (!extent->codec && size)
		memcpy(out, data.bytes.data, size);
	return !extent->has_crc || cv_codec_crc32(0, out, size) == extent->crc;
}
