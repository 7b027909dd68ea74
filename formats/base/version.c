#include "formats/base/version.h"

#include <inttypes.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"

struct cv_version cv_version_scan(const char **text)
{
	struct cv_version version = { 0 };
	const char *at = *text;
	uint64_t part;

	while (version.count < CV_VERSION_PARTS && cv_text_number(&at, &part) && part <= UINT32_MAX) {
		version.part[version.count++] = (uint32_t)part;
		*text = at;
		if (*at++ != '.')
			break;
	}
	return version;
}

struct cv_version cv_version_parse(const char *text)
{
	if (!text)
		return (struct cv_version){ 0 };

	struct cv_version version = cv_version_scan(&text);

	return *text ? (struct cv_version){ 0 } : version;
}

int cv_version_compare(struct cv_version a, struct cv_version b)
{
	for (size_t i = 0; i < CV_VERSION_PARTS; i++) {
		if (a.part[i] != b.part[i])
			return CV_COMPARE(a.part[i], b.part[i]);
	}
	return CV_COMPARE(cv_version_known(a), cv_version_known(b));
}

struct cv_version cv_version_cut(struct cv_version version, uint32_t count)
{
	while (version.count > count)
		version.part[--version.count] = 0;
	return version;
}

const char *cv_version_text(struct cv_arena *arena, struct cv_version version)
{
	struct cv_buffer text = { 0 };

	if (!cv_version_known(version))
		return NULL;
	for (uint32_t i = 0; i < version.count; i++)
		cv_buffer_printf(&text, "%s%" PRIu32, i ? "." : "", version.part[i]);
	return cv_buffer_finish(&text, arena);
}
