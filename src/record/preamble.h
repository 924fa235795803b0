/* What lets a file that begins in the middle of a run stand alone. */
#pragma once

#include "stream/rewrite.h"

/* Writes the threads, mappings and cgroups as they are at the stream's current item. /proc would not do: it
 * is ahead of the stream, and has forgotten processes whose samples are still to come. */
struct hl_error *hl_write_preamble(struct hl_stream *stream, struct hl_rewrite *rewrite) HL_MUST_USE;
