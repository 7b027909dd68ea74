#include "scanner/walk/tap.h"

static void advance(struct cv_meter *meter, uint64_t bytes)
{
	uint64_t done = atomic_fetch_add(&meter->done, bytes) + bytes;
	uint64_t total = meter->total;

	meter->report(total ? CV_MIN(done, total) : done, total);
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_tap *tap = (struct cv_tap *)stream;

	CV_TRY(cv_budget_check(tap->budget, err));

	int status = cv_stream_read(tap->source, buffer, capacity, size, err);

	cv_hasher_update(&tap->hasher, buffer, *size);
	if (tap->source->position > tap->keep_most)
		cv_buffer_deinit(&tap->kept);
	else if (*size)
		cv_buffer_append(&tap->kept, buffer, *size);
	if (tap->is_pipe)
		tap->budget->size += *size;
	if (tap->meter && tap->meter->report)
		advance(tap->meter, (uint64_t)((double)*size * tap->weight));
	return status;
}

void cv_tap_init(struct cv_tap *tap, struct cv_stream *source, struct cv_budget *budget, unsigned digests)
{
	*tap = (struct cv_tap){ .source = source, .budget = budget };
	cv_stream_init(&tap->stream, pull, source->size);
	tap->stream.fd = source->fd;
	tap->stream.fd_offset = source->fd_offset;
	tap->stream.memory = source->memory;
	tap->stream.rereader = source->rereader;
	cv_hasher_init(&tap->hasher, digests);
}

void cv_tap_deinit(struct cv_tap *tap)
{
	/* A reader that takes the bytes in place leaves the stream where it was. */
	if (tap->meter && tap->meter->report && cv_stream_is_in_place(&tap->stream))
		advance(tap->meter, (uint64_t)((double)(tap->stream.size - tap->source->position) * tap->weight));
	cv_buffer_deinit(&tap->kept);
}
