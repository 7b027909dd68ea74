/* Feeds each named file to a fuzz entry, so that the corpus replays without libFuzzer. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "formats/base/alloc.h"
#include "formats/base/stream.h"
#include "tests/fuzz/fuzzer.h"

static int replay(const char *path, struct cv_error *err)
{
	CV_AUTO(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	CV_AUTO(buffer) struct cv_buffer bytes = { 0 };
	struct cv_fd_stream file;

	if (fd < 0)
		return cv_error_errno(err, CV_EIO, "cannot open");
	cv_fd_stream_init(&file, fd, 0, CV_SIZE_UNKNOWN);
	CV_TRY(cv_stream_read_all(&file.stream, CV_SIZE_UNKNOWN, &bytes, err));

	/* A copy of the exact size, so that a sanitizer sees a read past its end. */
	CV_AUTO(alloc) uint8_t *exact = cv_alloc(bytes.size, 1);

	memcpy(exact, bytes.data, bytes.size);
	LLVMFuzzerTestOneInput(exact, bytes.size);
	return 0;
}

int main(int argc, char **argv)
{
	struct cv_error err;

	for (int i = 1; i < argc; i++) {
		fprintf(stderr, "%s\n", argv[i]);
		if (replay(argv[i], &err) < 0) {
			fprintf(stderr, "%s\n", err.message);
			return 1;
		}
	}
	return 0;
}
