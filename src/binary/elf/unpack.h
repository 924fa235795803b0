/* Compressed data whose unpacked size is not known in advance: modules and MiniDebugInfo. */
#pragma once

#include "base/cursor.h"
#include "base/out.h"

/* The most that so many compressed bytes may give. Only a run of equal bytes could come near it. */
uint64_t hl_most_unpacked(uint64_t packed_size);

/* Whether `bytes` begin as gzip, xz or zstd data does. */
bool hl_is_packed(struct hl_bytes bytes);
/* Appends the unpacked data to `out`, which writes to memory. */
struct hl_error *hl_unpack(struct hl_bytes packed, struct hl_out *out) HL_MUST_USE;
