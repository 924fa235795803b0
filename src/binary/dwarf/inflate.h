/* Reads any part of a zlib-compressed section without holding all of it.
 *
 * Deflate can only be decoded from its start, so going back needs a saved copy of the decoder. */
#pragma once

#include "binary/elf/elf.h"

struct hl_inflater;

/* Without `can_go_back`, reads must come in order. NULL if memory runs out. */
struct hl_inflater *hl_inflater_create(const struct hl_elf *elf, const struct hl_elf_zlib_stream *stream,
				       bool can_go_back);
void hl_inflater_destroy(struct hl_inflater *inflater);

/* False if the stream is damaged or ends before `offset + size`. */
bool hl_inflater_read(struct hl_inflater *inflater, uint64_t offset, uint8_t *buffer, size_t size)
	HL_MUST_USE;
