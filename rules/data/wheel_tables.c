#include "rules/data/wheel_tables.h"

#include <stdlib.h>

#include "formats/base/text.h"
#include "rules/data/software.h"

static const struct grant_row {
	const char *family;
	const char *since;
	const char *machines;
	const char *kind;
	const char *names;
} grants[] = {
#include "rules/data/platform_grants.inc"
};

static const struct stable_symbol {
	const char *symbol;
	const char *since;
} stable_abi[] = {
#include "rules/data/stable_abi.inc"
};

/* What follows the first @length bytes of @start in the next item of @list that begins so; or NULL. */
static const char *find_item(const char *list, const char *start, size_t length)
{
	for (; list; list = cv_text_after(strchr(list, ','), ",")) {
		if (strncmp(list, start, length) == 0)
			return list + length;
	}
	return NULL;
}

static bool applies(const struct grant_row *row, const struct cv_platform *platform, const char *kind)
{
	return cv_text_equal(row->kind, kind) && cv_text_equal(row->family, platform->family) &&
	       (!row->machines || cv_cell_has(row->machines, platform->machine));
}

static struct cv_grant grant_from(const struct cv_platform *platform, struct cv_version since)
{
	return (struct cv_grant){ !cv_version_known(since) || cv_version_compare(platform->version, since) < 0, since };
}

static const struct grant_row *row_naming(const struct cv_platform *platform, const char *kind, const char *name)
{
	for (size_t i = 0; i < CV_COUNT(grants); i++) {
		if (applies(&grants[i], platform, kind) && cv_cell_has(grants[i].names, name))
			return &grants[i];
	}
	return NULL;
}

struct cv_grant cv_platform_grants_library(const struct cv_platform *platform, const char *soname)
{
	const struct grant_row *row = row_naming(platform, "library", soname);

	return grant_from(platform, cv_version_parse(row ? row->since : NULL));
}

struct cv_grant cv_platform_grants_node(const struct cv_platform *platform, const char *node)
{
	size_t series = strcspn(node, "_") + 1;
	struct cv_version number = cv_version_parse(node[series - 1] ? node + series : NULL);
	struct cv_version first = { 0 };
	struct cv_version last = { 0 };
	bool is_covered = false;

	for (size_t i = 0; i < CV_COUNT(grants) && node[series - 1]; i++) {
		if (!applies(&grants[i], platform, "node"))
			continue;

		const char *newest = find_item(grants[i].names, node, series);

		last = cv_version_parse(grants[i].since);
		first = cv_version_known(first) ? first : last;
		is_covered = is_covered || newest;
		if (cv_version_known(number) ? newest && cv_version_compare(number, cv_version_scan(&newest)) <= 0 :
					       cv_cell_has(grants[i].names, node))
			return cv_version_compare(last, first) == 0 ? (struct cv_grant){ false, last } :
								      grant_from(platform, last);
	}
	return (struct cv_grant){ .is_withheld = is_covered && cv_version_compare(platform->version, last) <= 0 };
}

bool cv_platform_limits_symbols(const char *soname)
{
	for (size_t i = 0; i < CV_COUNT(grants); i++) {
		if (cv_text_equal(grants[i].kind, soname))
			return true;
	}
	return false;
}

struct cv_grant cv_platform_grants_symbol(const struct cv_platform *platform, const char *soname, const char *symbol)
{
	const struct grant_row *row = row_naming(platform, soname, symbol);

	return row ? grant_from(platform, cv_version_parse(row->since)) : (struct cv_grant){ 0 };
}

static int compare_symbol(const void *symbol, const void *row)
{
	return strcmp(symbol, ((const struct stable_symbol *)row)->symbol);
}

struct cv_version cv_stable_abi_since(const char *symbol)
{
	const struct stable_symbol *row =
		bsearch(symbol, stable_abi, CV_COUNT(stable_abi), sizeof(*row), compare_symbol);

	return cv_version_parse(row ? row->since : NULL);
}
