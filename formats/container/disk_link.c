#include "formats/container/disk_link.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <unistd.h>

#include "formats/base/path.h"

const char *cv_disk_link_text(struct cv_arena *arena, const char *path)
{
	char text[PATH_MAX];
	ssize_t size = readlink(path, text, sizeof(text));

	return size < 0 ? NULL : cv_arena_copy(arena, text, (size_t)size);
}

int cv_disk_link_resolve(struct cv_arena *arena, const char *path, const struct cv_limits *limits, const char **target,
			 struct cv_error *err)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const char *reached = cv_path_directory(&scratch, path); /* "" is the top of the file system */
	const char *rest = cv_path_base(path);
	uint64_t hops = 0;

	*target = NULL;
	while (*rest) {
		size_t length = strcspn(rest, "/");
		const char *part = cv_arena_copy(&scratch, rest, length);

		rest += length + (rest[length] == '/');
		if (strcmp(part, "..") == 0)
			reached = cv_path_directory(&scratch, reached);
		if (!length || strcmp(part, ".") == 0 || strcmp(part, "..") == 0)
			continue;

		const char *next = cv_arena_printf(&scratch, "%s/%s", reached, part);
		const char *text = cv_disk_link_text(&scratch, next);

		if (text) {
			CV_TRY(cv_limits_check(limits, CV_LIMIT_LINK_HOPS, ++hops, "the number of links followed",
					       err));
			reached = text[0] == '/' ? "" : reached;
			rest = cv_arena_printf(&scratch, "%s/%s", text, rest);
		} else if (errno == EINVAL) {
			reached = next;
		} else {
			return errno == ENOENT || errno == ENOTDIR ?
				       0 :
				       cv_error_errno(err, CV_EIO, "cannot follow the link");
		}
	}
	*target = cv_arena_string(arena, *reached ? reached : "/");
	return 0;
}
