/* What the readers of device code and of host code are given for one file. */
#ifndef CV_STREAM_CONTEXT_H
#define CV_STREAM_CONTEXT_H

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
	bool deep;				/* read every entry of a fatbin, not only the smallest */

	/** Charges @bytes of decompression to the input's budget; CV_ELIMIT once it is spent. May be NULL. */
	int (*charge)(void *budget, uint64_t bytes, struct cv_error *err);
	void *budget;
};

#endif
