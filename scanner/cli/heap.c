#include "scanner/cli/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/base/alloc.h"

/* What the heap grows by. Pages that are never touched cost nothing. */
#define STEP (32 * CV_MIB)

/* Anything larger is mapped on its own, and so goes back to the system when it is freed. */
#define LARGEST_IN_HEAP (4 * CV_MIB)

/*
 * A long listing is read and assembled on one core, which spends a quarter of that time on page faults. Huge pages
 * take 512 of them at once. The first stretch is left out, since a small input needs no more.
 */
void cv_heap_setup(void)
{
#ifdef __GLIBC__
	if (!mallopt(M_TOP_PAD, STEP) || !mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP))
		return;

	char *start = sbrk(0);
	void *volatile first = malloc(CV_HUGE_PAGE);
	char *end = sbrk(0);

	free(first);
	start += 2 * CV_HUGE_PAGE - (uintptr_t)start % CV_HUGE_PAGE;
	if (end > start)
		madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
#endif
}
