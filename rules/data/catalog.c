#include "rules/data/catalog.h"

#include <string.h>

#include "formats/base/path.h"
#include "formats/base/pattern.h"
#include "formats/base/text.h"
#include "rules/data/software.h"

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

bool cv_catalog_is_driver(const struct cv_catalog_row *row)
{
	return cv_catalog_in_kit(row, "driver") || cv_catalog_in_kit(row, "tegra");
}

bool cv_catalog_family_has(const char *family, const char *trait)
{
	for (size_t i = 0; family && i < CV_COUNT(rows); i++) {
		if (cv_text_equal(rows[i].family, family))
			return rows[i].traits && strstr(rows[i].traits, trait);
	}
	return false;
}

struct major_endings {
	unsigned major;
	cv_strings endings;
};

typedef CV_VEC(struct major_endings) endings_list;

/* Oldest first, as in the table. */
static endings_list endings_of(struct cv_arena *arena, const struct cv_catalog_row *row)
{
	cv_strings majors = cv_strings_split(arena, row ? row->endings : NULL, " ");
	endings_list list = { 0 };

	cv_vec_each(text, &majors) {
		unsigned major = cv_version_scan(text).part[0];

		cv_vec_push(arena, &list, ((struct major_endings){ major, cv_strings_split(arena, *text, ":,") }));
	}
	return list;
}

cv_strings cv_catalog_endings(struct cv_arena *arena, const struct cv_catalog_row *row, unsigned major)
{
	endings_list list = endings_of(arena, row);

	cv_vec_each(item, &list) {
		if (item->major == major)
			return item->endings;
	}
	return (cv_strings){ 0 };
}

bool cv_catalog_came_after(const struct cv_catalog_row *row, unsigned major)
{
	const char *endings = row->endings;

	return endings && cv_version_scan(&endings).part[0] > major;
}

uint32_t cv_catalog_cuda_majors(const char *name)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	endings_list list = endings_of(&scratch, cv_catalog_find(name));
	uint32_t majors = 0;

	cv_vec_each(item, &list) {
		if (cv_strings_contain(&item->endings, cv_soname_ending(name)))
			majors |= 1U << item->major;
	}
	return majors;
}

bool cv_catalog_may_define(const char *name, const struct cv_catalog_row *row, const char *symbol)
{
	/* Operators, built-in types and all in std, __gnu_* and __cxxabiv1, by the Itanium C++ ABI's mangling. */
	CV_PATTERN(runtime, "^_Z(T[hv][n0-9_]+|T[VISTC]|GV|GTt)?(P?K?[a-zD]|N?[VK]*(S[a-z]|[0-9]+__(gnu|cxx)))");

	const struct cv_interpreter *interpreter = row ? NULL : cv_interpreter_of_library(name);

	if (interpreter)
		return cv_interpreter_of_symbol(symbol) == interpreter;
	if (!row || strcmp(row->exports, "any") == 0)
		return true;
	if (strcmp(row->exports, "c") == 0)
		return !cv_text_starts(symbol, "_Z");
	return cv_cell_starts(row->exports, symbol) ||
	       (cv_cell_has(row->exports, "c++") && cv_pattern_test(&runtime, symbol));
}
