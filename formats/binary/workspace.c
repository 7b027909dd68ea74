#include "formats/binary/workspace.h"

#include <pthread.h>
#include <stdlib.h>

#include "formats/base/alloc.h"

/* A fatbin or a payload that is larger goes through a temporary file. */
#define FILE_WINDOW (16 * CV_MIB)
#define PAYLOAD_WINDOW (8 * CV_MIB)

/* A workspace whose other buffers grew past this for one file is not kept for the next. */
#define MOST_KEPT (12 * CV_MIB)

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t idle;

static void destroy(void *memory)
{
	struct cv_workspace *workspace = memory;

	cv_tape_memory_deinit(&workspace->file);
	cv_tape_memory_deinit(&workspace->payload);
	cv_buffer_deinit(&workspace->tables.sections);
	cv_buffer_deinit(&workspace->tables.names);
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
	cv_tape_memory_init(&workspace->file, FILE_WINDOW);
	cv_tape_memory_init(&workspace->payload, PAYLOAD_WINDOW);
	return workspace;
}

void cv_workspace_cleanup(struct cv_workspace **workspace)
{
	struct cv_workspace *used = *workspace;
	size_t grown = used->file.recalled.capacity + used->tables.sections.capacity + used->tables.names.capacity +
		       ZSTD_sizeof_DCtx(used->zstd);

	if (grown > MOST_KEPT || pthread_getspecific(idle) || pthread_setspecific(idle, used) != 0)
		destroy(used);
}

ZSTD_DCtx *cv_workspace_zstd(struct cv_workspace *workspace)
{
	if (!workspace->zstd)
		workspace->zstd = ZSTD_createDCtx();
	if (!workspace->zstd)
		cv_alloc_fail();
	ZSTD_DCtx_reset(workspace->zstd, ZSTD_reset_session_only);
	return workspace->zstd;
}
