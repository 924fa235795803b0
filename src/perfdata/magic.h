/* Telling a recording from other files without opening it as one. */
#pragma once

#include "base/cursor.h"

enum { HL_MAGIC_SIZE = 8 };

/* In either byte order, and in any version. A pipe may give only a part of the magic number at first, so a
 * part is enough. */
bool hl_starts_as_recording(struct hl_bytes start);
