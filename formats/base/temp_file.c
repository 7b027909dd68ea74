#include "formats/base/temp_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/base/buffer.h"

int cv_temp_file_open(int *fd, const char *directory, struct cv_error *err)
{
	CV_AUTO(buffer) struct cv_buffer name = { 0 };

	*fd = open(directory, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
	if (*fd >= 0)
		return 0;

	/* Not every file system has O_TMPFILE. */
	cv_buffer_printf(&name, "%s/cuvet-XXXXXX", directory);
	*fd = mkostemp(name.data, O_CLOEXEC);
	if (*fd < 0)
		return cv_error_errno(err, CV_EOUTPUT, "cannot make a temporary file in %s (TMPDIR)", directory);
	unlink(name.data);
	return 0;
}

int cv_temp_file_write(int fd, uint64_t offset, struct cv_slice bytes, const char *directory, struct cv_error *err)
{
	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = pwrite(fd, bytes.data + done, bytes.size - done, (off_t)(offset + done));

		if (written < 0 && errno != EINTR)
			return cv_error_errno(err, CV_EOUTPUT, "cannot write a temporary file in %s (TMPDIR)",
					      directory);
		done += (size_t)CV_MAX(written, 0);
	}
	return 0;
}

bool cv_make_directories(const char *path)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };

	for (const char *end = path; *end;) {
		end = strchrnul(end + 1, '/');
		if (mkdir(cv_arena_copy(&scratch, path, (size_t)(end - path)), 0777) != 0 && errno != EEXIST && !*end)
			return false;
	}
	return true;
}
