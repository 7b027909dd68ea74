#include "scanner/walk/reread.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdlib.h>

#include "formats/base/alloc.h"
#include "formats/base/temp_file.h"

/* Saving a state takes as long as inflating 20 KiB. Sanitizer builds save sooner, so that tests reach it. */
#ifdef CV_SANITIZE
#define SHORTEST_INTERVAL CV_KIB
#define STEP (2 * CV_KIB)
#else
#define SHORTEST_INTERVAL CV_MIB
#define STEP (256 * CV_KIB)
#endif

/* ISA-L decodes less than this beyond what it is asked for, and fails at once if it meets damage there. */
#define LOOK_AHEAD (128 * CV_KIB)

static struct cv_reread *owner(struct cv_rereader *rereader)
{
	return (struct cv_reread *)((char *)rereader - offsetof(struct cv_reread, rereader));
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_reread *reread = (struct cv_reread *)stream;
	struct cv_extent_stream *member = reread->member;
	uint64_t at = member->pulled;

	if (reread->interval && reread->checkpoint_count < CV_REREAD_MOST_CHECKPOINTS && member->decoder.frame &&
	    at - reread->checkpoints[reread->checkpoint_count - 1].start >= reread->interval)
		reread->checkpoints[reread->checkpoint_count++] = (struct cv_checkpoint){
			.start = at, .cached_end = at, .mark = cv_decoder_mark(&member->decoder)
		};
	return cv_stream_read(&member->stream, buffer, capacity, size, err);
}

static void expect(struct cv_rereader *rereader)
{
	struct cv_reread *reread = owner(rereader);

	reread->interval = CV_MAX(reread->stream.size / CV_REREAD_MOST_CHECKPOINTS, SHORTEST_INTERVAL);
}

static uint64_t end_of(const struct cv_reread *reread, const struct cv_checkpoint *point)
{
	return point + 1 < reread->checkpoints + reread->checkpoint_count ? point[1].start : reread->member->pulled;
}

/* How far @point must be cached for a read of @size bytes at @offset. */
static uint64_t end_needed(const struct cv_reread *reread, const struct cv_checkpoint *point, uint64_t offset,
			   uint64_t size)
{
	return offset < end_of(reread, point) ? CV_MIN(offset + size, end_of(reread, point)) : 0;
}

/* The first reading has paid for these bytes, and none is decoded a third time. */
static int charge_nothing(void *budget, uint64_t bytes, struct cv_error *err)
{
	(void)budget;
	(void)bytes;
	(void)err;
	return 0;
}

/* Writes the @size bytes that follow @mark to @offset of the temporary file, or fails after *@given of them. */
static int decode(const struct cv_reread *reread, struct cv_decoder_mark *mark, uint64_t offset, size_t size,
		  size_t *given, struct cv_error *err)
{
	const struct cv_extent_stream *member = reread->member;
	struct cv_expansion unmetered = { member->decoder.expansion.limits, charge_nothing, NULL };
	CV_AUTO(alloc) uint8_t *block = cv_alloc_resize(NULL, size, 1);
	CV_AUTO(decoder) struct cv_decoder decoder;
	uint64_t taken = mark->offset;
	struct cv_fd_stream stored;
	size_t decoded;

	cv_fd_stream_init(&stored, member->stored.fd, member->stored.stream.fd_offset + taken,
			  member->extent.stored_size - taken);
	cv_decoder_init(&decoder, member->extent.codec, &stored.stream, &unmetered);
	decoder.frame = mark->frame;

	/* The damage that ended the first reading may come to light a little sooner. */
	int status = cv_stream_read(&decoder.stream, block, size, &decoded, err);

	*mark = cv_decoder_mark(&decoder);
	mark->offset += taken;
	CV_TRY(cv_temp_file_write(reread->fd, offset, (struct cv_slice){ block, decoded }, reread->temp_directory,
				  err));
	*given = decoded;
	if (status < 0 || decoded < size)
		return cv_error_set(err, CV_ECORRUPT, "offset 0x%" PRIx64 ": expected the same data as a moment before",
				    offset + decoded);
	return 0;
}

/* Decodes the next step after @point into the temporary file, or sets its error. */
static void advance(struct cv_reread *reread, struct cv_checkpoint *point)
{
	uint64_t left = end_of(reread, point) - point->cached_end;
	size_t size = left <= STEP + (reread->member->stream.failed ? LOOK_AHEAD : 0) ? (size_t)left : STEP;
	size_t given = 0;
	struct cv_error err;
	int status = reread->fd < 0 ? cv_temp_file_open(&reread->fd, reread->temp_directory, &err) : 0;

	if (status == 0)
		status = decode(reread, &point->mark, point->cached_end, size, &given, &err);
	point->cached_end += given;
	if (status < 0) {
		point->error = cv_alloc(1, sizeof(err));
		*point->error = err;
	}
}

static int read_again(struct cv_rereader *rereader, uint64_t offset, void *buffer, size_t size, struct cv_error *err)
{
	struct cv_reread *reread = owner(rereader);

	for (size_t i = 0; i < reread->checkpoint_count; i++) {
		struct cv_checkpoint *point = &reread->checkpoints[i];

		while (point->cached_end < end_needed(reread, point, offset, size)) {
			if (point->error) {
				*err = *point->error;
				return CV_MIN(err->code, -1);
			}
			advance(reread, point);
		}
	}
	return cv_fd_read(reread->fd, offset, buffer, size, err);
}

struct cv_stream *cv_reread_init(struct cv_reread *reread, struct cv_extent_stream *member, const char *temp_directory)
{
	if (!member->extent.codec || !member->extent.codec->copy)
		return &member->stream;
	*reread = (struct cv_reread){
		.rereader = { expect, read_again },
		.member = member,
		.temp_directory = temp_directory,
		.checkpoint_count = 1,
		.fd = -1,
	};
	cv_stream_init(&reread->stream, pull, member->stream.size);
	reread->stream.rereader = &reread->rereader;
	return &reread->stream;
}

void cv_reread_deinit(struct cv_reread *reread)
{
	if (!reread->member)
		return;
	for (size_t i = 0; i < reread->checkpoint_count; i++) {
		if (reread->checkpoints[i].mark.frame)
			reread->member->extent.codec->destroy(reread->checkpoints[i].mark.frame);
		free(reread->checkpoints[i].error);
	}
	cv_fd_cleanup(&reread->fd);
}
