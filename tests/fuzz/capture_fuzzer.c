/*
 * What a machine's files say of it. The input is the files below, in order and separated by SEPARATOR; an empty one is
 * absent. Whatever is captured must open as a target.
 */
#include <assert.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/base/json.h"
#include "formats/base/path.h"
#include "scanner/cli/capture.h"
#include "scanner/cli/load.h"
#include "tests/fuzz/fuzzer.h"

#define SEPARATOR "\n====\n"

static const char *const paths[] = {
	"usr/lib/libc.so.6",	       "etc/os-release",
	"etc/nv_tegra_release",	       "etc/nv_boot_control.conf",
	"proc/device-tree/compatible", "var/lib/dpkg/status",
	"proc/driver/nvidia/version",  "proc/driver/nvidia/gpus/0/information",
	"usr/lib/libcuda.so.1",	       "etc/ld.so.cache",
};

static char top[PATH_MAX];

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)status;
	(void)type;
	(void)place;
	return remove(path);
}

static void remove_top(void)
{
	nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void make_directories(struct cv_arena *arena)
{
	snprintf(top, sizeof(top), "%s/capture-XXXXXX", getenv("TMPDIR") ?: P_tmpdir);
	if (!mkdtemp(top) || atexit(remove_top) != 0)
		abort();
	for (size_t i = 0; i < CV_COUNT(paths); i++) {
		for (const char *slash = paths[i]; (slash = strchr(slash, '/')); slash++)
			mkdir(cv_arena_printf(arena, "%s/%.*s", top, (int)(slash - paths[i]), paths[i]), 0700);
	}
}

static void put_file(const char *path, const uint8_t *bytes, size_t size)
{
	unlink(path);
	if (!size)
		return;

	CV_AUTO(fd) int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || write(fd, bytes, size) != (ssize_t)size)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	CV_AUTO(arena) struct cv_arena arena = { 0 };
	struct cv_options options = { .arena = &arena, .limits = cv_limits_default(), .sysroot = top };
	cv_targets targets = { 0 };
	struct cv_error err;
	size_t at = 0;

	cv_json_setup();
	if (!*top)
		make_directories(&arena);
	for (size_t i = 0; i < CV_COUNT(paths); i++) {
		const uint8_t *end = at < size ? memmem(data + at, size - at, SEPARATOR, strlen(SEPARATOR)) : NULL;
		size_t length = end ? (size_t)(end - data) - at : size - at;

		put_file(cv_path_join(&arena, top, paths[i]), data + at, length);
		at += length + (end ? strlen(SEPARATOR) : 0);
	}
	options.output = cv_path_join(&arena, top, "target.json");
	unlink(options.output);

	int status = cv_capture_run(&options, &err);

	if (status >= 0)
		status = cv_load_target(&targets, &options, NULL, options.output, &err);
	else if (err.code == CV_EUSAGE)
		return 0;
	if (status < 0)
		fprintf(stderr, "%s\n", err.message);
	assert(status == 0);
	return 0;
}
