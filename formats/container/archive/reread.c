#include "formats/container/archive/reread.h"

#include <inttypes.h>
#include <stddef.h>

#include "formats/base/alloc.h"
#include "formats/base/temp_file.h"

/* Saving a state takes as long as inflating 20 KiB. Sanitizer builds do with less, so that small inputs have legs. */
#ifdef CV_SANITIZE
#define SHORTEST_LEG CV_KIB
#define STEP 256
#else
#define SHORTEST_LEG CV_MIB
#define STEP (128 * CV_KIB)
#endif

static struct cv_reread *owner(struct cv_rereader *rereader)
{
	return (struct cv_reread *)((char *)rereader - offsetof(struct cv_reread, rereader));
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_reread *reread = (struct cv_reread *)stream;
	struct cv_extent_stream *member = reread->member;
	uint64_t at = member->pulled;

	if (reread->leg_size && reread->leg_count < CV_REREAD_MOST_LEGS && member->decoder.frame &&
	    at - reread->legs[reread->leg_count - 1].start >= reread->leg_size)
		reread->legs[reread->leg_count++] = (struct cv_reread_leg){ at, at, cv_decoder_mark(&member->decoder) };
	return cv_stream_read(&member->stream, buffer, capacity, size, err);
}

static void expect(struct cv_rereader *rereader)
{
	struct cv_reread *reread = owner(rereader);

	reread->leg_size = CV_MAX(reread->stream.size / CV_REREAD_MOST_LEGS, SHORTEST_LEG);
}

/* The first reading has paid for these bytes, and none is decoded a third time. */
static int charge_nothing(void *budget, uint64_t bytes, struct cv_error *err)
{
	(void)budget;
	(void)bytes;
	(void)err;
	return 0;
}

static int decode_to_cache(struct cv_reread *reread, struct cv_reread_leg *leg, struct cv_decoder *decoder,
			   uint64_t end, struct cv_error *err)
{
	CV_AUTO(alloc) uint8_t *block = cv_alloc_resize(NULL, STEP, 1);

	while (leg->cached_end < end) {
		size_t wanted = (size_t)CV_MIN(end - leg->cached_end, STEP);
		size_t size;

		CV_TRY(cv_stream_read(&decoder->stream, block, wanted, &size, err));
		if (size < wanted)
			return cv_error_set(err, CV_ETRUNCATED,
					    "offset 0x%" PRIx64 ": it ends sooner than it did before",
					    leg->cached_end + size);
		CV_TRY(cv_temp_file_write(reread->fd, leg->cached_end, (struct cv_slice){ block, size },
					  reread->temp_directory, err));
		leg->cached_end += size;
	}
	return 0;
}

/* Caches @leg up to @end, and a little more if it goes on to @leg_end, since the next read is often near. */
static int extend(struct cv_reread *reread, struct cv_reread_leg *leg, uint64_t end, uint64_t leg_end,
		  struct cv_error *err)
{
	const struct cv_extent_stream *member = reread->member;
	struct cv_expansion unmetered = { member->decoder.expansion.limits, charge_nothing, NULL };
	uint64_t taken = leg->mark.offset;
	struct cv_fd_stream stored;

	if (end <= leg->cached_end)
		return 0;
	if (reread->fd < 0)
		CV_TRY(cv_temp_file_open(&reread->fd, reread->temp_directory, err));
	cv_fd_stream_init(&stored, member->stored.fd, member->stored.stream.fd_offset + taken,
			  member->extent.stored_size - taken);

	CV_AUTO(decoder) struct cv_decoder decoder;

	cv_decoder_init(&decoder, member->extent.codec, &stored.stream, &unmetered);
	decoder.frame = leg->mark.frame;
	leg->mark.frame = NULL;
	CV_TRY(decode_to_cache(reread, leg, &decoder, CV_MIN(CV_MAX(end, leg->cached_end + STEP), leg_end), err));
	if (leg->cached_end < leg_end)
		leg->mark = cv_decoder_mark(&decoder);
	leg->mark.offset += taken;
	return 0;
}

static int read_again(struct cv_rereader *rereader, uint64_t offset, void *buffer, size_t size, struct cv_error *err)
{
	struct cv_reread *reread = owner(rereader);

	for (size_t i = 0; i < reread->leg_count && reread->legs[i].start < offset + size; i++) {
		uint64_t leg_end = i + 1 < reread->leg_count ? reread->legs[i + 1].start : reread->member->pulled;

		if (offset < leg_end)
			CV_TRY(extend(reread, &reread->legs[i], CV_MIN(offset + size, leg_end), leg_end, err));
	}
	return cv_fd_read(reread->fd, offset, buffer, size, err);
}

struct cv_stream *cv_reread_init(struct cv_reread *reread, struct cv_extent_stream *member, const char *temp_directory)
{
	if (!member->extent.codec || !member->extent.codec->copy)
		return &member->stream;
	*reread = (struct cv_reread){ .rereader = { expect, read_again },
				      .member = member,
				      .temp_directory = temp_directory,
				      .fd = -1,
				      .leg_count = 1 };
	cv_stream_init(&reread->stream, pull, member->stream.size);
	reread->stream.rereader = &reread->rereader;
	return &reread->stream;
}

void cv_reread_deinit(struct cv_reread *reread)
{
	if (!reread->member)
		return;
	for (size_t i = 0; i < reread->leg_count; i++) {
		if (reread->legs[i].mark.frame)
			reread->member->extent.codec->destroy(reread->legs[i].mark.frame);
	}
	cv_fd_cleanup(&reread->fd);
}
