/* The reconstructor's view (unwind/reconstruct.h) of this machine's threads. */
#pragma once

#include <time.h>

#include "unwind/reconstruct.h"

/* `*clock` is the samples' clock, and must outlive the result. `frequency` is in samples a second. */
struct hl_thread_access hl_live_threads(clockid_t *clock, uint64_t frequency);
