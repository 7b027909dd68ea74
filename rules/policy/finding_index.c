#include "rules/policy/finding_index.h"

#include <string.h>

/* Whatever a pattern matches holds each of its literal pieces, so the rarest piece leaves the fewest to try. */
#define PIECE 4

/* With fewer waivers, trying each on all findings costs less than an index. */
#define FEWEST_WAIVERS 16

static void add_pieces(struct cv_finding_index *index, struct cv_arena *arena, const char *text, size_t place)
{
	char piece[PIECE + 1] = "";

	for (; text && strnlen(text, PIECE) == PIECE; text++) {
		cv_finding_places *places = cv_map_get(&index->by_piece, memcpy(piece, text, PIECE));

		if (!places) {
			places = cv_arena_new(arena, cv_finding_places);
			cv_map_put(&index->by_piece, arena, cv_arena_string(arena, piece), places);
		}
		if (!places->count || places->items[places->count - 1] != place)
			cv_vec_push(arena, places, place);
	}
}

struct cv_finding_index cv_finding_index_of(struct cv_arena *arena, const struct cv_check_result *result,
					    size_t waiver_count)
{
	struct cv_finding_index index = { 0 };

	for (size_t i = 0; i < result->findings.count; i++) {
		cv_vec_push(arena, &index.all, i);
		if (waiver_count < FEWEST_WAIVERS)
			continue;
		add_pieces(&index, arena, result->findings.items[i].path, i);
		add_pieces(&index, arena, result->findings.items[i].subject, i);
	}
	return index;
}

/* Separators have more than one spelling, so no piece has one. What follows a bracket or a backslash is left out. */
static const cv_finding_places *narrow(const struct cv_finding_index *index, const char *glob,
				       const cv_finding_places *fewest)
{
	static const cv_finding_places none;
	char piece[PIECE + 1] = "";

	for (size_t left = glob ? strcspn(glob, "[\\") : 0; left >= PIECE; left--, glob++) {
		if (strpbrk(memcpy(piece, glob, PIECE), "/!*?"))
			continue;

		const cv_finding_places *places = cv_map_get(&index->by_piece, piece) ?: &none;

		if (places->count < fewest->count)
			fewest = places;
	}
	return fewest;
}

const cv_finding_places *cv_finding_index_find(const struct cv_finding_index *index, const struct cv_waiver *waiver)
{
	if (!index->by_piece.count)
		return &index->all;
	return narrow(index, waiver->subject, narrow(index, waiver->path, &index->all));
}
