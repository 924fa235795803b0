/* A decoder of raw deflate data that can be copied in mid-stream.
 *
 * It is ISA-L's, which streams faster than libdeflate fills one buffer. Where the build has no ISA-L, as
 * on i386, it is zlib's, which gives the same bytes more slowly. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

struct hl_deflate;

struct hl_deflate_buffers {
	uint8_t *in, *out;
	uint32_t in_left, out_left;
};

/* Both are NULL if memory runs out. */
struct hl_deflate *hl_deflate_create(void);
struct hl_deflate *hl_deflate_copy(struct hl_deflate *decoder);
void hl_deflate_destroy(struct hl_deflate *decoder);

/* Decodes as far as the buffers allow, and steps past what it used. False if the data are damaged. */
bool hl_deflate_decode(struct hl_deflate *decoder, struct hl_deflate_buffers *buffers) HL_MUST_USE;
