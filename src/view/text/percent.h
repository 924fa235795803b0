#pragma once

#include "base/out.h"

/* Writes what printf's "%*.2f%%" would, several times faster. `percent` is not negative. */
void hl_out_percent(struct hl_out *out, double percent, int width);
