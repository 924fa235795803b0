#pragma once

#include <time.h>

#include "perfdata/recording.h"

/* Fills in what a recording says about this machine and this program. */
struct hl_error *hl_host_describe(struct hl_recording *recording, clockid_t clock) HL_MUST_USE;
