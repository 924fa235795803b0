/* -D: every record, as bytes and then decoded. */
#pragma once

#include "base/out.h"
#include "stream/stream.h"

struct hl_dump {
	const char *path;
	const struct hl_recording *recording;
	const struct hl_frames *frames;
	struct hl_decoder *decoder;
	struct hl_out *out;
};

/* To show samples as they are stored, the stream needs `skip_stacks` and `keep_deferred_apart`. */
struct hl_error *hl_dump_item(const struct hl_dump *dump, const struct hl_item *item) HL_MUST_USE;
