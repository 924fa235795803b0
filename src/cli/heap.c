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
	HEAP_STEP = 64 << 20,	/* only address space, until it is touched */
	FIRST_STEP = 132 << 10, /* more than malloc has in hand at the start */
	SLACK = 4 << 10,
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
	/* Large arrays get mappings of their own, which grow without a copy and are given back when freed. */
	mallopt(M_MMAP_THRESHOLD, HL_LARGE_BLOCK_SIZE);

	/* Memory that malloc touches before the advice stays on small pages, each of which takes a fault. So
	 * its first step is made to end where a huge page begins. */
	uintptr_t after_step = (uintptr_t)sbrk(0) + FIRST_STEP + SLACK;
	sbrk((intptr_t)(-after_step % HL_HUGE_PAGE_SIZE));
	char *start = (char *)sbrk(0) + FIRST_STEP + SLACK;
	void *volatile first_step = malloc(FIRST_STEP);
	free(first_step);
	char *end = sbrk(0);
	if (end > start)
		madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}
