/* Zstandard (RFC 8878). */
#include <zstd.h>
#include <zstd_errors.h>

#include "formats/base/alloc.h"
#include "formats/base/zstd_window.h"
#include "formats/container/compression/codec.h"

static bool probe(struct cv_slice head)
{
	/* pzstd starts with a skippable frame, whose magic has sixteen values. */
	return cv_slice_has(head, 0, "\x28\xb5\x2f\xfd", 4) ||
	       (cv_slice_has(head, 1, "\x2a\x4d\x18", 3) && (head.data[0] & 0xf0) == 0x50);
}

static void *create(const struct cv_limits *limits)
{
	ZSTD_DCtx *state = ZSTD_createDCtx();

	if (!state)
		cv_alloc_fail();
	cv_zstd_limit_window(state, limits->value[CV_LIMIT_WINDOW]);
	return state;
}

static void destroy(void *state)
{
	ZSTD_freeDCtx(state);
}

static int step(void *state, struct cv_codec_buffers *buffers, struct cv_error *err)
{
	ZSTD_inBuffer in = { buffers->in, buffers->in_left, 0 };
	ZSTD_outBuffer out = { buffers->out, buffers->out_left, 0 };
	size_t result = ZSTD_decompressStream(state, &out, &in);

	cv_codec_advance(buffers, in.pos, out.pos);
	switch (ZSTD_getErrorCode(result)) {
	case ZSTD_error_no_error:
		return result == 0 ? CV_FRAME_END : 0;
	case ZSTD_error_memory_allocation:
		cv_alloc_fail();
	case ZSTD_error_frameParameter_windowTooLarge:
		return cv_error_set(err, CV_ELIMIT, "the zstd window is past the limit (--%s)",
				    cv_limit_rows[CV_LIMIT_WINDOW].flag);
	default:
		return cv_error_set(err, CV_ECORRUPT, "expected valid zstd data: %s", ZSTD_getErrorName(result));
	}
}

const struct cv_codec cv_codec_zstd = { "zstd", probe, create, destroy, step, NULL, NULL };
