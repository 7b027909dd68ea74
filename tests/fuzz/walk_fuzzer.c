/* Containers and compressions in any nesting, read as a pipe and as a file, and then assembled. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/base/json.h"
#include "formats/container/assemble.h"
#include "scanner/walk/walk.h"
#include "tests/fuzz/fuzzer.h"

static void walk(struct cv_stream *in)
{
	CV_AUTO(inventory) struct cv_inventory inventory = { 0 };
	struct cv_limits limits = cv_limits_default();
	struct cv_walk_options options = { .limits = &limits, .jobs = 1, .temp_directory = "/tmp" };
	struct cv_assemble_options assemble = { .limits = &limits };
	struct cv_walk_input walked = { .path = "in", .stream = in };
	struct cv_input input = { .path = "in" };
	struct cv_error err;

	/* Bombs are tested apart; here they would only take the fuzzer's time. */
	limits.value[CV_LIMIT_EXPANSION] = 1;
	limits.value[CV_LIMIT_MEMBERS] = 1000;
	limits.value[CV_LIMIT_PAYLOAD] = limits.value[CV_LIMIT_METADATA] = limits.value[CV_LIMIT_WINDOW] = 8 * CV_MIB;

	int status = cv_walk(&inventory.arena, &walked, 1, &options, &err);

	if (status == 0)
		status = cv_assemble(&inventory, &input, walked.content, &assemble, &err);
	if (status != 0 && status != CV_EUSAGE)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(fd) int fd = memfd_create("input", 0);
	struct cv_memory_stream pipe;
	struct cv_fd_stream file;

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	cv_json_setup();
	cv_memory_stream_init(&pipe, (struct cv_slice){ data, size });
	pipe.stream.size = CV_SIZE_UNKNOWN;
	walk(&pipe.stream);
	cv_fd_stream_init(&file, fd, 0, size);
	walk(&file.stream);
	return 0;
}
