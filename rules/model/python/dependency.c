#include "rules/model/python/dependency.h"

#include <string.h>

#include "formats/base/pattern.h"
#include "formats/base/text.h"

const char *cv_dependency_name(struct cv_arena *arena, const char *name)
{
	CV_PATTERN(separators, "[-_.]+");

	return cv_pattern_replace(&separators, arena, cv_text_lower(arena, name), "-");
}

/* One comparison of a marker. One about anything but the platform, such as Python's version, may hold. */
static bool test_may_hold(struct cv_arena *arena, const char *text, const char *machine)
{
	CV_PATTERN(comparison, "^\\s*(\\w+)\\s*(==|!=|in|not in)\\s*['\"]([^'\"]*)['\"]\\s*$");
	const char *const facts[][2] = { { "platform_machine", machine },
					 { "platform_system", "Linux" },
					 { "sys_platform", "linux" },
					 { "os_name", "posix" } };
	cv_strings groups;

	if (!cv_pattern_match(&comparison, arena, text, &groups))
		return true;

	const char *operation = groups.items[2];
	bool is_search = cv_text_ends(operation, "in");
	bool is_negated = operation[0] == '!' || operation[0] == 'n';

	for (size_t i = 0; i < CV_COUNT(facts); i++) {
		const char *fact = facts[i][1];

		if (fact && strcmp(groups.items[1], facts[i][0]) == 0)
			return (is_search ? strstr(groups.items[3], fact) != NULL : !strcmp(groups.items[3], fact)) !=
			       is_negated;
	}
	return true;
}

/* Markers have no negation, so taking each unknown comparison as true tells whether the whole may hold. */
static bool marker_may_hold(struct cv_arena *arena, const char *marker, const char *machine)
{
	enum { DEEPEST = 16 };
	CV_PATTERN(token, "^\\s*([()]|and\\b|or\\b|(?:'[^']*'|\"[^\"]*\"|(?!\\b(?:and|or)\\b)[^()'\"])+)");
	struct {
		bool earlier; /* an alternative before this one holds */
		bool current;
	} levels[DEEPEST] = { { false, true } };
	size_t depth = 0;
	cv_strings groups;

	for (; cv_pattern_match(&token, arena, marker, &groups); marker += strlen(groups.items[0])) {
		const char *word = groups.items[1];

		if (word[0] == '(') {
			if (++depth == DEEPEST)
				return true;
			levels[depth].earlier = false;
			levels[depth].current = true;
		} else if (word[0] == ')' && depth > 0) {
			depth--;
			levels[depth].current &= levels[depth + 1].earlier || levels[depth + 1].current;
		} else if (strcmp(word, "or") == 0) {
			levels[depth].earlier |= levels[depth].current;
			levels[depth].current = true;
		} else {
			levels[depth].current &= test_may_hold(arena, word, machine);
		}
	}
	return levels[0].earlier || levels[0].current;
}

static cv_strings clauses_of(struct cv_arena *arena, const char *specifiers)
{
	CV_PATTERN(padding, "\\[[^]]*]|[\\s()]");

	return cv_strings_split(arena, cv_pattern_replace(&padding, arena, specifiers, ""), ",");
}

static struct cv_version lowest_admitted(struct cv_arena *arena, const char *specifiers)
{
	CV_PATTERN(lower_bound, "^(?:===?|~=|>=?)v?([0-9].*)");
	cv_strings clauses = clauses_of(arena, specifiers);
	struct cv_version lowest = { 0 };
	cv_strings groups;

	cv_vec_each(clause, &clauses) {
		if (!cv_pattern_match(&lower_bound, arena, *clause, &groups))
			continue;

		struct cv_version bound = cv_version_scan(&groups.items[1]);

		lowest = cv_version_compare(bound, lowest) > 0 ? bound : lowest;
	}
	return lowest;
}

static struct cv_version first_excluded(struct cv_arena *arena, const char *specifiers)
{
	CV_PATTERN(upper_bound, "^(<=?|~=|===?)v?([0-9].*)");
	cv_strings clauses = clauses_of(arena, specifiers);
	struct cv_version first = { 0 };
	cv_strings groups;

	cv_vec_each(clause, &clauses) {
		if (!cv_pattern_match(&upper_bound, arena, *clause, &groups))
			continue;

		struct cv_version bound = cv_version_scan(&groups.items[2]);

		if (groups.items[1][0] == '~' && bound.count > 1)
			bound = cv_version_cut(bound, bound.count - 1);
		if (bound.count && strcmp(groups.items[1], "<") != 0)
			bound.part[bound.count - 1]++;
		if (!cv_version_known(first) || cv_version_compare(bound, first) < 0)
			first = bound;
	}
	return first;
}

cv_dependencies cv_dependencies_of(struct cv_arena *arena, const struct cv_package *package, const char *machine)
{
	CV_PATTERN(parts, "^\\s*(([A-Za-z0-9][\\w.-]*)([^;]*?))\\s*(?:;(.*))?$");
	CV_PATTERN(extra, "\\bextra\\b");
	cv_dependencies requirements = { 0 };
	cv_strings groups;

	cv_vec_each(line, &package->requirements) {
		if (!cv_pattern_match(&parts, arena, *line, &groups))
			continue;

		const char *marker = groups.count > 4 && groups.items[4] ? groups.items[4] : "";

		if (!marker_may_hold(arena, marker, machine))
			continue;
		*cv_vec_add(arena, &requirements) = (struct cv_dependency){
			.text = groups.items[1],
			.name = cv_dependency_name(arena, groups.items[2]),
			.lowest = lowest_admitted(arena, groups.items[3]),
			.below = first_excluded(arena, groups.items[3]),
			.for_extra = cv_pattern_test(&extra, marker),
		};
	}
	return requirements;
}

bool cv_dependency_is_for(const struct cv_dependency *requirement, const struct cv_catalog_row *row)
{
	CV_PATTERN(cuda_suffix, "^-cu[0-9]");
	const char *rest = row && row->package ? cv_text_after(requirement->name, row->package) : NULL;

	return rest && (!*rest || cv_pattern_test(&cuda_suffix, rest));
}

unsigned cv_dependency_cuda_major(const struct cv_dependency *requirement)
{
	const char *digits = cv_text_after(strrchr(requirement->name, '-'), "-cu");
	uint64_t major = 0;

	return digits && cv_text_number(&digits, &major) && major < 32 ? (unsigned)major : 0;
}

bool cv_dependency_brings(const struct cv_dependency *requirement, const char *name)
{
	const struct cv_catalog_row *row = cv_catalog_find(name);
	unsigned major = cv_dependency_cuda_major(requirement);
	uint32_t majors = cv_catalog_cuda_majors(name);

	/* The metapackage, whose extras are NVIDIA's wheels and whose version is the CUDA release. */
	if (strcmp(requirement->name, "cuda-toolkit") == 0 && cv_catalog_in_kit(row, "cuda"))
		major = requirement->lowest.part[0] < 32 ? requirement->lowest.part[0] : 0;
	else if (!cv_dependency_is_for(requirement, row))
		return false;
	return !major || !majors || (majors & (1U << major));
}
