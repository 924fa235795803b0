#pragma once

#include "perfdata/recording.h"

/* How many entries the CPU's branch recorder holds, or 0 if the recording does not say. */
uint32_t hl_recording_branch_ring_size(const struct hl_recording *recording);
