/*
 * Memory that is released all at once. A zeroed struct is an empty arena. An arena belongs to one thread at a
 * time: each worker fills its own, and the inventory adopts them at the end.
 */
#ifndef CV_BASE_ARENA_H
#define CV_BASE_ARENA_H

#include <stdarg.h>

#include "formats/base/compiler.h"

struct cv_arena {
	struct cv_arena_block *blocks;
	char *free_space;
	size_t free_size;
};

/** Releases everything and leaves the arena empty. */
void cv_arena_deinit(struct cv_arena *arena);
#define cv_arena_cleanup cv_arena_deinit

/** Moves all memory of @other into @arena. Pointers stay valid; @other becomes empty. */
void cv_arena_adopt(struct cv_arena *arena, struct cv_arena *other);

/** @count zeroed items of @size bytes, aligned to 8. */
void *cv_arena_alloc(struct cv_arena *arena, size_t count, size_t size) CV_NEVER_NULL;
#define cv_arena_new(arena, type) ((type *)cv_arena_alloc((arena), 1, sizeof(type)))

/** A copy of @size bytes, with a NUL after them. */
char *cv_arena_copy(struct cv_arena *arena, const void *bytes, size_t size) CV_NEVER_NULL;

/** A copy of @text; NULL for NULL. */
char *cv_arena_string(struct cv_arena *arena, const char *text);

char *cv_arena_printf(struct cv_arena *arena, const char *format, ...) CV_PRINTF(2, 3) CV_NEVER_NULL;
char *cv_arena_vprintf(struct cv_arena *arena, const char *format, va_list args) CV_PRINTF(2, 0) CV_NEVER_NULL;

#endif
