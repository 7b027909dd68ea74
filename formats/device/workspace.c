#include "formats/device/workspace.h"

#include <pthread.h>
#include <stdlib.h>

#include "formats/base/alloc.h"
#include "formats/base/zstd_window.h"

/* A fatbin or a payload that is larger goes through a temporary file. */
#define FILE_WINDOW (12 * CV_MIB)
#define PAYLOAD_WINDOW (4 * CV_MIB)

/* Any other buffer that grew past this for one file is not kept for the next. */
#define MOST_KEPT (3 * CV_MIB)

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t idle;

static void destroy(void *memory)
{
	struct cv_workspace *workspace = memory;

	cv_seekable_memory_deinit(&workspace->file);
	cv_seekable_memory_deinit(&workspace->payload);
	cv_buffer_deinit(&workspace->tables.sections);
	cv_buffer_deinit(&workspace->tables.names);
	cv_buffer_deinit(&workspace->lz4_start);
	ZSTD_freeDCtx(workspace->zstd);
	free(workspace);
}

static void create_key(void)
{
	if (pthread_key_create(&idle, destroy) != 0)
		cv_alloc_fail();
}

struct cv_workspace *cv_workspace_take(void)
{
	pthread_once(&once, create_key);

	struct cv_workspace *workspace = pthread_getspecific(idle);

	if (workspace) {
		pthread_setspecific(idle, NULL);
		return workspace;
	}
	workspace = cv_alloc(1, sizeof(*workspace));
	cv_seekable_memory_init(&workspace->file, FILE_WINDOW);
	cv_seekable_memory_init(&workspace->payload, PAYLOAD_WINDOW);
	return workspace;
}

static void trim_buffer(struct cv_buffer *buffer)
{
	if (buffer->capacity > MOST_KEPT)
		cv_buffer_deinit(buffer);
}

void cv_workspace_trim(struct cv_workspace *workspace)
{
	trim_buffer(&workspace->file.recalled);
	trim_buffer(&workspace->tables.sections);
	trim_buffer(&workspace->tables.names);
	trim_buffer(&workspace->lz4_start);
	if (ZSTD_sizeof_DCtx(workspace->zstd) > MOST_KEPT) {
		ZSTD_freeDCtx(workspace->zstd);
		workspace->zstd = NULL;
	}
}

void cv_workspace_cleanup(struct cv_workspace **workspace)
{
	cv_workspace_trim(*workspace);
	if (pthread_getspecific(idle) || pthread_setspecific(idle, *workspace) != 0)
		destroy(*workspace);
}

ZSTD_DCtx *cv_workspace_zstd(struct cv_workspace *workspace, uint64_t window)
{
	if (!workspace->zstd)
		workspace->zstd = ZSTD_createDCtx();
	if (!workspace->zstd)
		cv_alloc_fail();
	ZSTD_DCtx_reset(workspace->zstd, ZSTD_reset_session_only);
	cv_zstd_limit_window(workspace->zstd, window);
	return workspace->zstd;
}
