#include "formats/base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/base/alloc.h"

void cv_buffer_deinit(struct cv_buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct cv_buffer){ 0 };
}

char *cv_buffer_reserve(struct cv_buffer *buffer, size_t size)
{
	if (size > SIZE_MAX / 4 - buffer->size)
		cv_alloc_fail();
	if (!buffer->data || size >= buffer->capacity - buffer->size) {
		buffer->capacity = CV_MAX(buffer->size + size + 64, 2 * buffer->capacity);
		buffer->data = cv_alloc_resize(buffer->data, buffer->capacity, 1);
		buffer->data[buffer->size] = '\0';
	}
	return buffer->data + buffer->size;
}

void cv_buffer_resize(struct cv_buffer *buffer, size_t size)
{
	buffer->size = size;
	if (buffer->data)
		buffer->data[size] = '\0';
}

void cv_buffer_append(struct cv_buffer *buffer, const void *bytes, size_t size)
{
	if (!size)
		return;
	memcpy(cv_buffer_reserve(buffer, size), bytes, size);
	cv_buffer_resize(buffer, buffer->size + size);
}

void cv_buffer_puts(struct cv_buffer *buffer, const char *text)
{
	cv_buffer_append(buffer, text, strlen(text));
}

void cv_buffer_printf(struct cv_buffer *buffer, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	int length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0)
		cv_alloc_fail();
	cv_buffer_append(buffer, text, (size_t)length);
	free(text);
}

const char *cv_buffer_text(const struct cv_buffer *buffer)
{
	return buffer->data ? buffer->data : "";
}

char *cv_buffer_finish(struct cv_buffer *buffer, struct cv_arena *arena)
{
	char *text = cv_arena_copy(arena, buffer->data, buffer->size);

	cv_buffer_deinit(buffer);
	return text;
}
