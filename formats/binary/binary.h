/* One file's bytes in, its host facts and device code out, in one pass and with bounded memory. */
#ifndef CV_BINARY_BINARY_H
#define CV_BINARY_BINARY_H

#include "formats/base/limits.h"
#include "formats/base/stream.h"
#include "formats/model/content.h"

/** Receives the bytes of device code as it is found, from any thread. */
struct cv_code_sink;

/** How to recognise known libraries. */
struct cv_signatures;

struct cv_binary_context {
	struct cv_arena *arena; /* owns the results */
	const struct cv_limits *limits;
	const char *temp_directory;		/* for unlinked files */
	const char *path;			/* the chain of containers, for the sink */
	const struct cv_signatures *signatures; /* may be NULL */
	struct cv_code_sink *sink;		/* may be NULL */

	/** Charges @bytes of decompression to the input's budget; CV_ELIMIT once it is spent. May be NULL. */
	int (*charge)(void *budget, uint64_t bytes, struct cv_error *err);
	void *budget;
};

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
