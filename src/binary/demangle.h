#pragma once

#include "base/out.h"

/* Writes a C++ or Rust name as its source spells it, without parameters or hash, as perf shows it.
 * Returns false, having written nothing, for any other name. `out` writes to memory. The result is not yet
 * escaped. */
bool hl_demangle(const char *name, struct hl_out *out);
