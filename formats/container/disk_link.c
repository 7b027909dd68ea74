#include "formats/container/disk_link.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <unistd.h>

#include "formats/base/buffer.h"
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
	CV_AUTO(buffer) struct cv_buffer reached = { 0 }; /* empty at the top of the file system */
	const char *rest = cv_path_base(path);
	uint64_t hops = 0;

	*target = NULL;
	cv_buffer_puts(&reached, path);
	cv_path_drop_last(&reached);
	while (*rest) {
		const char *part = rest;
		size_t length = strcspn(part, "/");

		rest += length + (rest[length] == '/');
		if (length == 2 && strncmp(part, "..", 2) == 0)
			cv_path_drop_last(&reached);
		if (length <= 2 && strspn(part, ".") == length)
			continue;
		cv_buffer_puts(&reached, "/");
		cv_buffer_append(&reached, part, length);

		const char *text = cv_disk_link_text(&scratch, reached.data);

		if (!text && errno == EINVAL)
			continue;
		if (!text)
			return errno == ENOENT || errno == ENOTDIR ?
				       0 :
				       cv_error_errno(err, CV_EIO, "cannot follow the link");
		CV_TRY(cv_limits_check(limits, CV_LIMIT_LINK_HOPS, ++hops, "the number of links followed", err));
		cv_path_drop_last(&reached);
		if (text[0] == '/')
			cv_buffer_resize(&reached, 0);
		rest = cv_arena_printf(&scratch, "%s/%s", text, rest);
	}
	*target = cv_arena_string(arena, reached.size ? reached.data : "/");
	return 0;
}
