#include "rules/data/catalog.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"

#define OLDEST_MAJOR 10
#define NEWEST_MAJOR 13

static const struct cv_catalog_row rows[] = {
#include "rules/data/libraries.inc"
};

size_t cv_soname_stem(const char *name)
{
	for (const char *at = name; (at = strstr(at, ".so")); at++) {
		if (at[3] == '\0' || at[3] == '.')
			return (size_t)(at - name);
	}
	return strlen(name);
}

const char *cv_soname_of(const struct cv_file *file)
{
	return file->binary->host.soname ?: cv_path_base(file->name);
}

const char *cv_soname_ending(const char *name)
{
	return cv_text_after(name + cv_soname_stem(name), ".so.") ?: "";
}

const char *cv_soname_original(struct cv_arena *arena, const char *name)
{
	CV_PATTERN(hash, "(-[0-9a-f]{8})+(?=\\.so)");

	return cv_pattern_test(&hash, name) ? cv_pattern_replace(&hash, arena, name, "") : name;
}

const struct cv_catalog_row *cv_catalog_find(const char *name)
{
	size_t length = cv_soname_stem(name);

	for (size_t i = 0; i < CV_COUNT(rows) && length > 3; i++) {
		/* Nearly all begin with "lib", so the next letter rules most out. */
		if (rows[i].stem[3] != name[3])
			continue;

		size_t fixed = strcspn(rows[i].stem, "*");

		if ((rows[i].stem[fixed] ? length >= fixed : length == fixed) &&
		    strncmp(name, rows[i].stem, fixed) == 0)
			return &rows[i];
	}
	return NULL;
}

bool cv_catalog_in_kit(const struct cv_catalog_row *row, const char *kit)
{
	return row && cv_text_equal(row->kit, kit);
}

bool cv_catalog_is_nvidias(const char *name)
{
	const struct cv_catalog_row *row = name ? cv_catalog_find(name) : NULL;

	return row && !cv_catalog_in_kit(row, "system");
}

cv_strings cv_catalog_endings(struct cv_arena *arena, const struct cv_catalog_row *row, unsigned major)
{
	const char *by_major[] = { row->cuda10, row->cuda11, row->cuda12, row->cuda13 };
	bool listed = major >= OLDEST_MAJOR && major <= NEWEST_MAJOR;

	return cv_strings_split(arena, listed ? by_major[major - OLDEST_MAJOR] : NULL, ",");
}

bool cv_catalog_came_after(const struct cv_catalog_row *row, unsigned major)
{
	return row->cuda13 && ((major == 10 && !row->cuda10) || (major == 11 && !row->cuda11));
}

uint32_t cv_catalog_cuda_majors(const char *name)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	const struct cv_catalog_row *row = cv_catalog_find(name);
	uint32_t majors = 0;

	for (unsigned major = OLDEST_MAJOR; row && major <= NEWEST_MAJOR; major++) {
		cv_strings endings = cv_catalog_endings(&scratch, row, major);

		if (cv_strings_contain(&endings, cv_soname_ending(name)))
			majors |= 1U << major;
	}
	return majors;
}

bool cv_catalog_may_define(const struct cv_catalog_row *row, const char *symbol)
{
	/* Operators, built-in types and all in std, __gnu_* and __cxxabiv1, by the Itanium C++ ABI's mangling. */
	CV_PATTERN(runtime, "^_Z(T[hv][n0-9_]+|T[VISTC]|GV|GTt)?(P?K?[a-zD]|N?[VK]*(S[a-z]|[0-9]+__(gnu|cxx)))");

	if (!row || strcmp(row->exports, "any") == 0)
		return true;
	if (strcmp(row->exports, "c") == 0)
		return !cv_text_starts(symbol, "_Z");
	if (strcmp(row->exports, "c++") == 0)
		return !cv_text_starts(symbol, "_Z") || cv_pattern_test(&runtime, symbol);
	return cv_text_starts(symbol, row->exports);
}
