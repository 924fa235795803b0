#pragma once

#include "base/out.h"
#include "profile/names.h"
#include "stream/stream.h"

/* A sample's branch stack, in the first of the three forms that `fields` asks for. */
struct hl_error *hl_script_write_branches(struct hl_out *out, struct hl_stream *stream,
					  struct hl_names *names, const struct hl_sample *sample,
					  unsigned fields) HL_MUST_USE;
