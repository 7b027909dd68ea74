#include "scanner/walk/spool.h"

#include <sys/mman.h>

#include "formats/base/temp_file.h"

#define BLOCK_SIZE (256 * CV_KIB)
#define MOST_IN_MEMORY (4 * CV_MIB)

int cv_spool_init(struct cv_spool *spool, struct cv_stream *in, const char *temp_directory, struct cv_error *err)
{
	CV_AUTO(buffer) struct cv_buffer block = { 0 };
	bool may_be_small = in->size == CV_SIZE_UNKNOWN || in->size <= MOST_IN_MEMORY;
	int status = cv_stream_read_all(in, may_be_small ? MOST_IN_MEMORY : BLOCK_SIZE, &block, err);
	uint64_t total = 0;

	spool->fd = in->ended || in->failed ? memfd_create("cuvet", MFD_CLOEXEC) : -1;
	if (spool->fd < 0)
		CV_TRY(cv_temp_file_open(&spool->fd, temp_directory, err));
	for (size_t size = block.size; size;) {
		struct cv_slice bytes = { (const uint8_t *)block.data, size };

		CV_TRY(cv_temp_file_write(spool->fd, total, bytes, temp_directory, err));
		total += size;
		size = 0;
		if (status == 0)
			status = cv_stream_read(in, block.data, CV_MIN(block.size, BLOCK_SIZE), &size, err);
	}
	cv_fd_stream_init(&spool->file, spool->fd, 0, total);
	return status;
}

void cv_spool_deinit(struct cv_spool *spool)
{
	cv_fd_cleanup(&spool->fd);
}
