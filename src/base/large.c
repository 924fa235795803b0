#include "base/large.h"

#include <sys/mman.h>

void *hl_alloc_dense(size_t size)
{
	if (size < HL_LARGE_BLOCK_SIZE)
		return malloc(size);
	void *block;
	if (posix_memalign(&block, HL_HUGE_PAGE_SIZE, size))
		return NULL;
	madvise(block, size, MADV_HUGEPAGE);
	return block;
}
