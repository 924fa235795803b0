/* A report lives for tens of milliseconds and reads its tables at random. With malloc's defaults a third of
 * that goes to page faults and TLB misses, so the heap is kept in one piece and put on huge pages. */
#include "cli/heap.h"

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/large.h"

enum {
	HEAP_STEP = 64 << 20, /* only address space, until it is touched */
	/* Larger arrays get mappings of their own, which grow without a copy and are given back when freed.
	 */
	LARGEST_IN_HEAP = 4 << 20,
};

static bool is_tight(int resource)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) < 0 || limit.rlim_cur < 8 * (rlim_t)HEAP_STEP;
}

void hl_prepare_heap(void)
{
	if (is_tight(RLIMIT_DATA) || is_tight(RLIMIT_AS))
		return;
	mallopt(M_TOP_PAD, HEAP_STEP);
	mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
	mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);

	char *start = sbrk(0);
	void *volatile first_step = malloc(HL_HUGE_PAGE_SIZE);
	free(first_step);
	char *end = sbrk(0);
	start += -(uintptr_t)start % HL_HUGE_PAGE_SIZE;
	if (end > start)
		madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}
