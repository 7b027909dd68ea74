/* Dotted version numbers, parsed once and compared as numbers. A zeroed struct means "not known". */
#ifndef CV_BASE_VERSION_H
#define CV_BASE_VERSION_H

#include "formats/base/arena.h"

#define CV_VERSION_PARTS 4

struct cv_version {
	uint32_t part[CV_VERSION_PARTS]; /* those past @count are 0 */
	uint32_t count;
};

static inline struct cv_version cv_version_of(uint32_t major, uint32_t minor)
{
	return (struct cv_version){ { major, minor }, 2 };
}

static inline bool cv_version_known(struct cv_version version)
{
	return version.count != 0;
}

/** Reads the version at *@text and moves past it: "12.4rc1" gives 12.4 and leaves "rc1". */
struct cv_version cv_version_scan(const char **text);

/** The version that is the whole of @text; not known for NULL or anything else. */
struct cv_version cv_version_parse(const char *text);

/** Missing parts count as 0, so 12 equals 12.0. A version that is not known is below all others. */
int cv_version_compare(struct cv_version a, struct cv_version b);

/** The first @count parts of @version. */
struct cv_version cv_version_cut(struct cv_version version, uint32_t count);

/** "12.4"; NULL when it is not known. */
const char *cv_version_text(struct cv_arena *arena, struct cv_version version);

#endif
