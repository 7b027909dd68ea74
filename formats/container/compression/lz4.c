/* The LZ4 frame format, in which apt keeps its lists inside most images. */
#include <lz4frame.h>
#include <string.h>

#include "formats/base/alloc.h"
#include "formats/container/compression/codec.h"

static bool probe(struct cv_slice head)
{
	return cv_slice_has(head, 0, "\x04\x22\x4d\x18", 4);
}

static void *create(const struct cv_limits *limits)
{
	LZ4F_dctx *state;

	(void)limits;
	if (LZ4F_isError(LZ4F_createDecompressionContext(&state, LZ4F_VERSION)))
		cv_alloc_fail();
	return state;
}

static void destroy(void *state)
{
	LZ4F_freeDecompressionContext(state);
}

static int step(void *state, struct cv_codec_buffers *buffers, struct cv_error *err)
{
	size_t taken = buffers->in_left;
	size_t given = buffers->out_left;
	size_t result = LZ4F_decompress(state, buffers->out, &given, buffers->in, &taken, NULL);

	/* The error codes are not part of the shared library's interface; their names are. */
	if (LZ4F_isError(result) && strstr(LZ4F_getErrorName(result), "allocation"))
		cv_alloc_fail();
	if (LZ4F_isError(result))
		return cv_error_set(err, CV_ECORRUPT, "expected valid lz4 data: %s", LZ4F_getErrorName(result));
	cv_codec_advance(buffers, taken, given);
	return result == 0 ? CV_FRAME_END : 0;
}

const struct cv_codec cv_codec_lz4 = { "lz4", probe, create, destroy, step, NULL, NULL };
