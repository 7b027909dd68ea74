#include "scanner/walk/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/base/alloc.h"

#define BLOCK_SIZE (256 * CV_KIB)
#define MOST_IN_MEMORY (4 * CV_MIB)

static int open_nameless(const char *directory)
{
	CV_AUTO(buffer) struct cv_buffer name = { 0 };
	int fd = open(directory, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);

	if (fd >= 0)
		return fd;
	/* Not every file system has O_TMPFILE. */
	cv_buffer_printf(&name, "%s/cuvet-XXXXXX", directory);
	fd = mkostemp(name.data, O_CLOEXEC);
	if (fd >= 0)
		unlink(name.data);
	return fd;
}

static bool write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		if (written < 0 && errno != EINTR)
			return false;
		bytes += CV_MAX(written, 0);
		size -= (size_t)CV_MAX(written, 0);
	}
	return true;
}

int cv_spool_init(struct cv_spool *spool, struct cv_stream *in, const char *temp_directory, struct cv_error *err)
{
	CV_AUTO(buffer) struct cv_buffer block = { 0 };
	bool may_be_small = in->size == CV_SIZE_UNKNOWN || in->size <= MOST_IN_MEMORY;
	int status = cv_stream_read_all(in, may_be_small ? MOST_IN_MEMORY : BLOCK_SIZE, &block, err);
	uint64_t total = 0;

	spool->fd = in->ended || in->failed ? memfd_create("cuvet", MFD_CLOEXEC) : -1;
	if (spool->fd < 0)
		spool->fd = open_nameless(temp_directory);
	if (spool->fd < 0)
		return cv_error_errno(err, CV_EOUTPUT, "cannot make a temporary file in %s (TMPDIR)", temp_directory);
	for (size_t size = block.size; size;) {
		if (!write_all(spool->fd, block.data, size))
			return cv_error_errno(err, CV_EOUTPUT, "cannot write a temporary file in %s (TMPDIR)",
					      temp_directory);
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
