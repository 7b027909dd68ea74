#include "formats/container/script.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/text.h"
#include "formats/model/volume.h"

/* BINPRM_BUF_SIZE: Linux reads no more of a "#!" line. */
#define LONGEST_FIRST_LINE 256

bool cv_script_wants(const char *name)
{
	static const char *const endings[] = { ".sh", ".bash", ".env", "bashrc", "profile" };
	static const char *const names[] = { "activate", "env", "passwd", "group", "nv_tegra_release" };
	const char *base = cv_path_base(name);

	for (size_t i = 0; i < CV_COUNT(endings); i++) {
		if (cv_text_ends(base, endings[i]))
			return true;
	}
	for (size_t i = 0; i < CV_COUNT(names); i++) {
		if (strcmp(base, names[i]) == 0)
			return true;
	}
	return strstr(name, "etc/default/") != NULL;
}

struct cv_slice cv_script_first_line(struct cv_slice head)
{
	if (!cv_slice_has(head, 0, "#!", 2))
		return (struct cv_slice){ 0 };

	size_t size = CV_MIN(head.size, LONGEST_FIRST_LINE);
	const uint8_t *end = memchr(head.data, '\n', size);

	return (struct cv_slice){ head.data, end ? (size_t)(end + 1 - head.data) : size };
}

bool cv_script_is_kept(bool is_wanted, struct cv_slice head, uint64_t size)
{
	struct cv_slice line = cv_script_first_line(head);

	/* sh, bash, dash and the like, by path or through env. */
	return size <= CV_LONGEST_SCRIPT && (is_wanted || (line.size && memmem(line.data, line.size, "sh", 2)));
}
