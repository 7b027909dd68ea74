#include "rules/data/glibc.h"

#include <pthread.h>
#include <stdlib.h>

#include "formats/base/map.h"
#include "formats/base/text.h"
#include "rules/data/software.h"

#define LAST_BIT 63U

const struct cv_refusal cv_refusals[] = {
#include "rules/data/refusals.inc"
	{ 0 },
};

static const struct subdirectory {
	const char *path;
	const char *machine;
	const char *level;
	const char *releases;
} subdirectories[] = {
#include "rules/data/subdirectories.inc"
};

static const struct exports {
	const char *library;
	const char *through;
	const char *first;
	const char *symbols;
} exports[] = {
#include "rules/data/glibc_exports.inc"
};

cv_glibc_set cv_glibc_from(struct cv_version release)
{
	return CV_ALL_GLIBC << (release.part[0] > 2 ? LAST_BIT : CV_MIN(release.part[1], LAST_BIT));
}

cv_glibc_set cv_glibc_only(struct cv_version release)
{
	return cv_version_known(release) ? cv_glibc_from(release) & -cv_glibc_from(release) : 0;
}

cv_glibc_set cv_glibc_parse(const char *cell)
{
	if (!cell)
		return 0;

	struct cv_version first = cv_version_scan(&cell);
	struct cv_version last = *cell == '-' ? cv_version_parse(cell + 1) : first;

	return cv_glibc_from(first) & ~(cv_version_known(last) ? cv_glibc_from(last) << 1 : 0);
}

const char *cv_glibc_text(struct cv_arena *arena, cv_glibc_set set)
{
	unsigned first = (unsigned)__builtin_ctzll(set);
	unsigned last = LAST_BIT - (unsigned)__builtin_clzll(set);
	bool is_from_oldest = first <= CV_OLDEST_GLIBC.part[1];

	if (last == LAST_BIT)
		return is_from_oldest ? "every glibc" : cv_arena_printf(arena, "glibc 2.%u and later", first);
	if (first == last)
		return cv_arena_printf(arena, "glibc 2.%u", first);
	return is_from_oldest ? cv_arena_printf(arena, "glibc before 2.%u", last + 1) :
				cv_arena_printf(arena, "glibc 2.%u to 2.%u", first, last);
}

const struct cv_refusal *cv_refusal_find(const char *reason)
{
	for (const struct cv_refusal *row = cv_refusals; row->reason; row++) {
		if (strcmp(row->reason, reason) == 0)
			return row;
	}
	abort();
}

cv_strings cv_glibc_subdirectories(struct cv_arena *arena, struct cv_version release, const char *machine,
				   uint32_t x86_level)
{
	cv_glibc_set own = cv_glibc_only(release) ?: (cv_glibc_set)1 << LAST_BIT;
	cv_strings paths = { 0 };

	for (const struct subdirectory *row = subdirectories; row < subdirectories + CV_COUNT(subdirectories); row++) {
		if ((cv_glibc_parse(row->releases) & own) && cv_text_equal(row->machine ?: machine, machine) &&
		    cv_version_parse(row->level).part[0] <= x86_level)
			cv_vec_push(arena, &paths, row->path);
	}
	return paths;
}

cv_strings cv_glibc_every_subdirectory(struct cv_arena *arena)
{
	cv_strings paths = { 0 };

	for (size_t i = 0; i < CV_COUNT(subdirectories); i++)
		cv_vec_push(arena, &paths, subdirectories[i].path);
	return paths;
}

bool cv_glibc_exports_cover(struct cv_version release, const char *machine)
{
	bool is_in_table = false;

	for (const struct exports *row = exports; row < exports + CV_COUNT(exports) && !is_in_table; row++)
		is_in_table = cv_version_compare(cv_version_cut(release, 2), cv_version_parse(row->first)) <= 0;
	return is_in_table && (cv_text_equal(machine, "x86_64") || cv_text_equal(machine, "aarch64"));
}

struct definition {
	const struct exports *row;
	const struct definition *next; /* of the same name */
};

/* Built on first use, and kept for the life of the program. */
static struct cv_arena index_arena;
static struct cv_map definitions;

static void index_exports(void)
{
	for (const struct exports *row = exports; row < exports + CV_COUNT(exports); row++) {
		cv_strings names = cv_strings_split(&index_arena, row->symbols, " ");

		cv_vec_each(name, &names) {
			struct definition *definition = cv_arena_new(&index_arena, struct definition);

			definition->row = row;
			definition->next = cv_map_put(&definitions, &index_arena, *name, definition);
		}
	}
}

static const struct definition *definitions_of(const char *symbol)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, index_exports);
	return cv_map_get(&definitions, symbol);
}

cv_glibc_set cv_glibc_defining(const char *symbol, const cv_strings *libraries)
{
	cv_glibc_set releases = 0;

	for (const struct definition *at = definitions_of(symbol); at; at = at->next) {
		bool is_loaded = strcmp(at->row->library, "libc") == 0;

		cv_vec_each(library, libraries)
			is_loaded |=
				strcmp(at->row->library, *library) == 0 || cv_cell_starts(at->row->through, *library);
		releases |= is_loaded ? cv_glibc_from(cv_version_parse(at->row->first)) : 0;
	}
	return releases;
}

const char *cv_glibc_home_of(const char *symbol)
{
	const struct definition *at = definitions_of(symbol);

	while (at && strcmp(at->row->library, "libc") == 0)
		at = at->next;
	return at ? at->row->library : NULL;
}
