/* Frames as the caller sees them. Each is made once, and lasts as long as its context. */
#pragma once

#include "api/context.h"

struct hl_error *hl_publish_frame(struct hl_context *context, hl_frame_id id,
				  const struct hotline_frame **out) HL_MUST_USE;
/* The same for a frame that may have no number yet. */
struct hl_error *hl_publish_new_frame(struct hl_context *context, const struct hl_frame *frame,
				      const struct hotline_frame **out) HL_MUST_USE;
