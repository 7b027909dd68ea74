/* bzip2, through libbz2. */
#include <bzlib.h>
#include <stdlib.h>

#include "formats/base/alloc.h"
#include "formats/container/compression/codec.h"

/* "BZh" could start a text, so the magic of the first block, or of the end, must follow the level. */
static bool probe(struct cv_slice head)
{
	return cv_slice_has(head, 0, "BZh", 3) &&
	       (cv_slice_has(head, 4, "1AY&SY", 6) || cv_slice_has(head, 4, "\x17\x72\x45\x38\x50\x90", 6));
}

static void *create(const struct cv_limits *limits)
{
	bz_stream *state = cv_alloc(1, sizeof(*state));

	(void)limits;
	if (BZ2_bzDecompressInit(state, 0, 0) != BZ_OK)
		cv_alloc_fail();
	return state;
}

static void destroy(void *state)
{
	BZ2_bzDecompressEnd(state);
	free(state);
}

static int step(void *opaque, struct cv_codec_buffers *buffers, struct cv_error *err)
{
	bz_stream *state = opaque;

	state->next_in = (char *)buffers->in;
	state->avail_in = (unsigned)buffers->in_left;
	state->next_out = (char *)buffers->out;
	state->avail_out = (unsigned)buffers->out_left;

	int status = BZ2_bzDecompress(state);

	cv_codec_advance(buffers, buffers->in_left - state->avail_in, buffers->out_left - state->avail_out);
	if (status == BZ_MEM_ERROR)
		cv_alloc_fail();
	if (status < 0)
		return cv_error_set(err, CV_ECORRUPT, "expected valid bzip2 data that matches its checksum");
	return status == BZ_STREAM_END ? CV_FRAME_END : 0;
}

const struct cv_codec cv_codec_bzip2 = { "bzip2", probe, create, destroy, step, NULL, NULL };
