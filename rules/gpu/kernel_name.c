#include "rules/gpu/kernel_name.h"

#include <libiberty/demangle.h>
#include <string.h>

#include "formats/base/buffer.h"
#include "formats/base/text.h"

/* libiberty refuses longer names, and no one writes a longer one without template arguments. */
#define LONGEST_NAME 1000

/* Moves past a name with its length before it, such as "6kernel". */
static bool skip_source_name(const char **at)
{
	const char *name = *at;
	uint64_t length;

	if (!cv_text_number(&name, &length) || !length || length > LONGEST_NAME || strnlen(name, length) < length)
		return false;
	*at = name + length;
	return true;
}

/*
 * A kernel is a function in a namespace, so its own name ends where its template arguments or parameters begin.
 * Only that part goes to the demangler: the rest runs to many kilobytes in real kernels, and its back-references
 * can be made to take exponential time.
 */
static const char *cut_to_name(struct cv_arena *arena, const char *mangled)
{
	bool nested = cv_text_starts(mangled, "_ZN");
	const char *at = cv_text_after(mangled, nested ? "_ZN" : "_Z");
	size_t names = 0;

	if (!at)
		return NULL;
	at = cv_text_after(at, "St") ?: at;
	while (at - mangled < LONGEST_NAME) {
		/* "L" marks a static function, and "B" an ABI tag. */
		const char *next = at + (*at == 'L' || (names && *at == 'B'));

		if ((names && !nested && *at != 'B') || !skip_source_name(&next))
			break;
		at = next;
		names++;
	}
	if (!names || (nested && *at != 'I' && *at != 'E'))
		return NULL;
	return cv_arena_printf(arena, "%.*s%s", (int)(at - mangled), mangled, nested ? "E" : "");
}

/* With -rdc, nvcc puts "__nv_static_", a name for the file and "_" before the name of a static kernel. */
static const char *without_file_prefix(const char *mangled)
{
	const char *at = cv_text_after(mangled, "__nv_static_");
	uint64_t length;

	if (!at || !cv_text_number(&at, &length) || length > LONGEST_NAME || strnlen(at, length + 2) < length + 2)
		return mangled;
	return cv_text_starts(at + length + 2, "_Z") ? at + length + 2 : mangled;
}

static void append_piece(const char *text, size_t size, void *buffer)
{
	cv_buffer_append(buffer, text, size);
}

const char *cv_kernel_name(struct cv_arena *arena, const char *mangled)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	CV_AUTO(buffer) struct cv_buffer name = { 0 };
	const char *cut = cut_to_name(&scratch, without_file_prefix(mangled));

	if (!cut || !cplus_demangle_v3_callback(cut, DMGL_NO_OPTS, append_piece, &name))
		return mangled;
	return cv_buffer_finish(&name, arena);
}

cv_strings cv_kernel_names(struct cv_arena *arena, const cv_strings *mangled)
{
	CV_AUTO(arena) struct cv_arena scratch = { 0 };
	cv_strings names = { 0 };

	cv_vec_each(name, mangled)
		cv_vec_push(&scratch, &names, cv_kernel_name(&scratch, *name));
	cv_strings_sort_unique(&names);
	cv_vec_move(arena, &names);
	cv_vec_each(name, &names)
		*name = cv_arena_string(arena, *name);
	return names;
}
