/* Erlang terms in text form, as file:consult reads them, reduced to what metadata needs: groups and texts. */
#ifndef CV_PACKAGE_ERLANG_TERM_H
#define CV_PACKAGE_ERLANG_TERM_H

#include "formats/base/error.h"
#include "formats/base/vec.h"

struct cv_erlang_term {
	const char *text; /* of an atom, a number, a string or a binary; NULL for a tuple, a list or a map */
	struct cv_erlang_term *parent;
	struct cv_erlang_term *first; /* of a group's items */
	struct cv_erlang_term *last;
	struct cv_erlang_term *next;
	char closer; /* the bracket that ends a group */
};

/** Parses all of @text into a group of its terms. Fails with the line. */
CV_MUST_CHECK int cv_erlang_term_parse(struct cv_arena *arena, const char *text, const struct cv_erlang_term **out,
				       struct cv_error *err);

/** Item @index of @group, from 0; NULL when there is none or @group is NULL. */
const struct cv_erlang_term *cv_erlang_term_item(const struct cv_erlang_term *group, size_t index);

/** The value in the pair {@key, Value} of @list; or NULL, likewise. */
const struct cv_erlang_term *cv_erlang_term_get(const struct cv_erlang_term *list, const char *key);

/** A copy of the text of @term; NULL when it is NULL, a group or empty. */
const char *cv_erlang_term_text(struct cv_arena *arena, const struct cv_erlang_term *term);

/** Copies of the texts in @list, which may be NULL. */
cv_strings cv_erlang_term_texts(struct cv_arena *arena, const struct cv_erlang_term *list);

#endif
