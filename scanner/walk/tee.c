#include "scanner/walk/tee.h"

static void advance(struct cv_meter *meter, uint64_t bytes)
{
	uint64_t done = atomic_fetch_add(&meter->done, bytes) + bytes;
	uint64_t total = meter->total;

	meter->report(total ? CV_MIN(done, total) : done, total);
}

static int pull(struct cv_stream *stream, uint8_t *buffer, size_t capacity, size_t *size, struct cv_error *err)
{
	struct cv_tee *tee = (struct cv_tee *)stream;

	CV_TRY(cv_budget_check(tee->budget, err));

	int status = cv_stream_read(tee->source, buffer, capacity, size, err);

	cv_hasher_update(&tee->hasher, buffer, *size);
	if (tee->source->position > tee->keep_most)
		cv_buffer_deinit(&tee->kept);
	else if (*size)
		cv_buffer_append(&tee->kept, buffer, *size);
	if (tee->is_pipe)
		tee->budget->size += *size;
	if (tee->meter && tee->meter->report)
		advance(tee->meter, (uint64_t)((double)*size * tee->weight));
	return status;
}

void cv_tee_init(struct cv_tee *tee, struct cv_stream *source, struct cv_budget *budget, unsigned digests)
{
	*tee = (struct cv_tee){ .source = source, .budget = budget };
	cv_stream_init(&tee->stream, pull, source->size);
	tee->stream.fd = source->fd;
	tee->stream.fd_offset = source->fd_offset;
	tee->stream.memory = source->memory;
	tee->stream.rereader = source->rereader;
	cv_hasher_init(&tee->hasher, digests);
}

void cv_tee_deinit(struct cv_tee *tee)
{
	/* A reader that takes the bytes in place leaves the stream where it was. */
	if (tee->meter && tee->meter->report && cv_stream_is_in_place(&tee->stream))
		advance(tee->meter, (uint64_t)((double)(tee->stream.size - tee->source->position) * tee->weight));
	cv_buffer_deinit(&tee->kept);
}
