#include "formats/base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"

/* Sanitizer builds give each allocation a block of its own, so that an overrun is seen. */
#ifdef CV_SANITIZE
#define BLOCK_SIZE ((size_t)1)
#else
#define BLOCK_SIZE (16 * CV_KIB)
#endif

#define ALIGNMENT ((size_t)8)

struct cv_arena_block {
	struct cv_arena_block *next;
	uint64_t data[];
};

void cv_arena_deinit(struct cv_arena *arena)
{
	while (arena->blocks) {
		struct cv_arena_block *next = arena->blocks->next;

		free(arena->blocks);
		arena->blocks = next;
	}
	*arena = (struct cv_arena){ 0 };
}

void cv_arena_adopt(struct cv_arena *arena, struct cv_arena *other)
{
	struct cv_arena_block **end = &other->blocks;

	while (*end)
		end = &(*end)->next;
	*end = arena->blocks;
	arena->blocks = other->blocks;
	*other = (struct cv_arena){ 0 };
}

static char *add_block(struct cv_arena *arena, size_t size)
{
	struct cv_arena_block *block = cv_alloc(1, sizeof(*block) + size);

	block->next = arena->blocks;
	arena->blocks = block;
	return (char *)block->data;
}

void *cv_arena_alloc(struct cv_arena *arena, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
		cv_alloc_fail();
	if (bytes == 0 || bytes > BLOCK_SIZE / 8)
		return add_block(arena, bytes);

	bytes = (bytes + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
	if (bytes > arena->free_size) {
		arena->free_space = add_block(arena, BLOCK_SIZE);
		arena->free_size = BLOCK_SIZE;
	}
	arena->free_space += bytes;
	arena->free_size -= bytes;
	return arena->free_space - bytes;
}

char *cv_arena_copy(struct cv_arena *arena, const void *bytes, size_t size)
{
	char *copy = cv_arena_alloc(arena, size + 1, 1);

	if (size)
		memcpy(copy, bytes, size);
	return copy;
}

char *cv_arena_string(struct cv_arena *arena, const char *text)
{
	return text ? cv_arena_copy(arena, text, strlen(text)) : NULL;
}

char *cv_arena_printf(struct cv_arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = cv_arena_vprintf(arena, format, args);
	va_end(args);
	return text;
}

char *cv_arena_vprintf(struct cv_arena *arena, const char *format, va_list args)
{
	char *formatted;
	int length = vasprintf(&formatted, format, args);

	if (length < 0)
		cv_alloc_fail();
	char *text = cv_arena_copy(arena, formatted, (size_t)length);
	free(formatted);
	return text;
}
