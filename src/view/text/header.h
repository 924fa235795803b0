/* --header: what a recording says about itself and its machine, on `#` lines. */
#pragma once

#include "base/out.h"
#include "perfdata/recording.h"

/* `with_topology` adds the long lists of CPUs, memory nodes and caches. */
void hl_print_header(const struct hl_recording *recording, bool with_topology, struct hl_out *out);
