#include "scanner/cli/heap.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "formats/base/alloc.h"

/* What the heap grows by. Pages that are never touched cost nothing, unless a limit counts them. */
#define STEP (128 * CV_MIB)
#define STEP_UNDER_LIMIT (32 * CV_MIB)

/* Anything larger is mapped on its own, and so goes back to the system when it is freed. */
#define LARGEST_IN_HEAP (4 * CV_MIB)

#ifdef __GLIBC__
static bool is_limited(void)
{
	struct rlimit data;
	struct rlimit space;

	return getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur != RLIM_INFINITY ||
	       getrlimit(RLIMIT_AS, &space) != 0 || space.rlim_cur != RLIM_INFINITY;
}
#endif

/*
 * A long listing is read and assembled on one core, which spends a quarter of that time on page faults. Huge pages
 * take 512 of them at once. The first stretch is left out, since a small input needs no more.
 */
void cv_heap_setup(void)
{
#ifdef __GLIBC__
	int step = is_limited() ? STEP_UNDER_LIMIT : STEP;

	if (!mallopt(M_TOP_PAD, step) || !mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP))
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
