/* One file's bytes in, its host facts and device code out, in one pass and with bounded memory. */
#ifndef CV_BINARY_H
#define CV_BINARY_H

#include "formats/stream/context.h"

/**
 * Reads @in, which may be any file, to its end. Sets @content's binary if it holds host or device code, and adds
 * what is wrong inside it to @content's damage. Fails only when @in does, on a limit, or with CV_EOUTPUT; what was
 * found until then is kept.
 *
 * A stream with an fd is not consumed: only the bytes that matter are read, with pread(). Drain it afterwards for
 * a checksum or a digest.
 */
CV_MUST_CHECK int cv_binary_scan(const struct cv_binary_context *context, struct cv_stream *in,
				 struct cv_content *content, struct cv_error *err);

#endif
