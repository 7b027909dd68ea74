/* The buffers and the decoder that reading device code needs. A thread keeps its own from one file to the next. */
#ifndef CV_DEVICE_WORKSPACE_H
#define CV_DEVICE_WORKSPACE_H

#include <zstd.h>

#include "formats/device/lz4_block.h"

struct cv_cubin_tables {
	struct cv_buffer sections;
	struct cv_buffer names;
};

struct cv_workspace {
	struct cv_seekable_memory file;
	struct cv_seekable_memory payload;
	struct cv_cubin_tables tables;
	ZSTD_DCtx *zstd;	    /* NULL until it is first needed */
	struct cv_buffer lz4_start; /* only its reserved room is used */
	uint8_t lz4_history[CV_LZ4_HISTORY];
};

struct cv_workspace *cv_workspace_take(void) CV_NEVER_NULL;

/** Releases the buffers that an unusual file made large. */
void cv_workspace_trim(struct cv_workspace *workspace);

/** For CV_AUTO(workspace): hands it back to the thread, which releases it when it ends. */
void cv_workspace_cleanup(struct cv_workspace **workspace);

/** The zstd decoder, ready for a new frame that needs at most @window bytes of history. */
ZSTD_DCtx *cv_workspace_zstd(struct cv_workspace *workspace, uint64_t window) CV_NEVER_NULL;

#endif
