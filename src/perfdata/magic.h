/* Telling a recording from other files without opening it as one. */
#pragma once

#include "base/cursor.h"

enum { HL_MAGIC_SIZE = 8 };

/* Whether `start`, which holds the magic number and the header's size, is a recording's; and in which order.
 */
bool hl_read_magic(struct hl_bytes start, bool *big_endian);
/* In either byte order, and in any version. A pipe may give only a part of the magic number at first, so a
 * part is enough. */
bool hl_starts_as_recording(struct hl_bytes start);
