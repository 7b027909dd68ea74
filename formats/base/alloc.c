#include "formats/base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*failure_handler)(void) = abort;

void cv_alloc_on_failure(void (*handler)(void))
{
	failure_handler = handler;
}

_Noreturn void cv_alloc_fail(void)
{
	failure_handler();
	abort();
}

void *cv_alloc(size_t count, size_t size)
{
	void *memory = calloc(count ? count : 1, size ? size : 1);

	if (!memory)
		cv_alloc_fail();
	return memory;
}

void *cv_alloc_resize(void *memory, size_t count, size_t size)
{
	size_t bytes;

	if (__builtin_mul_overflow(count, size, &bytes))
		cv_alloc_fail();
	memory = realloc(memory, bytes ? bytes : 1);
	if (!memory)
		cv_alloc_fail();
	return memory;
}

void cv_alloc_discard(void *memory, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t lead = -(uintptr_t)memory % page;

	if (size >= lead + page)
		madvise((char *)memory + lead, (size - lead) / page * page, MADV_DONTNEED);
}

void cv_alloc_cleanup(void *variable)
{
	void *memory;

	memcpy(&memory, variable, sizeof(memory));
	free(memory);
}
