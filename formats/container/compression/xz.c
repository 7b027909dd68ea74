/* The .xz format, through liblzma. */
#include <lzma.h>
#include <stdlib.h>

#include "formats/base/alloc.h"
#include "formats/container/compression/codec.h"

/* liblzma's limit covers its own tables as well as the dictionary. */
#define TABLE_ROOM CV_MIB

static bool probe(struct cv_slice head)
{
	return cv_slice_has(head, 0, "\3757zXZ\0", 6);
}

static void *create(const struct cv_limits *limits)
{
	uint64_t window = CV_MIN(limits->value[CV_LIMIT_WINDOW], UINT64_MAX - TABLE_ROOM);
	lzma_stream *state = cv_alloc(1, sizeof(*state));

	if (lzma_stream_decoder(state, window + TABLE_ROOM, LZMA_TELL_UNSUPPORTED_CHECK) != LZMA_OK)
		cv_alloc_fail();
	return state;
}

static void destroy(void *state)
{
	lzma_end(state);
	free(state);
}

static int step(void *opaque, struct cv_codec_buffers *buffers, struct cv_error *err)
{
	lzma_stream *state = opaque;

	state->next_in = buffers->in;
	state->avail_in = buffers->in_left;
	state->next_out = buffers->out;
	state->avail_out = buffers->out_left;

	lzma_ret status = lzma_code(state, LZMA_RUN);

	cv_codec_advance(buffers, buffers->in_left - state->avail_in, buffers->out_left - state->avail_out);
	switch (status) {
	case LZMA_OK:
	case LZMA_BUF_ERROR:
		return 0;
	case LZMA_STREAM_END:
		return CV_FRAME_END;
	case LZMA_MEM_ERROR:
		cv_alloc_fail();
	case LZMA_MEMLIMIT_ERROR:
		return cv_error_set(err, CV_ELIMIT, "the xz dictionary is past the limit (--%s)",
				    cv_limit_rows[CV_LIMIT_WINDOW].flag);
	case LZMA_OPTIONS_ERROR:
	case LZMA_UNSUPPORTED_CHECK:
		return cv_error_set(err, CV_EUNSUPPORTED, "expected an xz filter and checksum that liblzma knows");
	default:
		return cv_error_set(err, CV_ECORRUPT, "expected valid xz data that matches its checksum");
	}
}

const struct cv_codec cv_codec_xz = { "xz", probe, create, destroy, step, NULL, NULL };
