#include "base/large.h"

#include <stdint.h>
#include <sys/mman.h>

void *hl_alloc_dense(size_t size)
{
	if (size < HL_HUGE_PAGE_SIZE || size > SIZE_MAX / 2)
		return malloc(size);
	size = HL_ALIGN_UP(size, HL_HUGE_PAGE_SIZE);
	void *block = aligned_alloc(HL_HUGE_PAGE_SIZE, size);
	if (block)
		madvise(block, size, MADV_HUGEPAGE);
	return block;
}
