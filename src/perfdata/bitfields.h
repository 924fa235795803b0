/* Words of C bit-fields. A big-endian compiler lays the fields out from the top bit down, and a
 * little-endian one from the bottom up, so swapping the bytes is not enough. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum hl_bitfields { HL_ATTR_FLAG_FIELDS, HL_BRANCH_FLAG_FIELDS, HL_ONE_BIT_FIELDS };

/* Moves each field of `word` to where the other kind of CPU has it. */
uint64_t hl_mirror_bitfields(uint64_t word, enum hl_bitfields fields, bool from_big_endian);
