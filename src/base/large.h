#pragma once

#include <stddef.h>

#include "base/compiler.h"

enum { HL_HUGE_PAGE_SIZE = 2 << 20, HL_LARGE_BLOCK_SIZE = 2 * HL_HUGE_PAGE_SIZE };

/* As malloc(), for a block that will be touched all over. A large one is put on huge pages, each of which
 * saves 511 page faults. */
void *hl_alloc_dense(size_t size) HL_MUST_USE;
