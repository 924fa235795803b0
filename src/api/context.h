/* What every handle has: its images, its frames and their names. Zero-initialised can be deinitialised.
 * It must not move, as its frames point back to it. */
#pragma once

#include "api/boundary.h"
#include "binary/images.h"
#include "profile/names.h"

struct hl_context {
	struct hl_notifier notifier;
	struct hl_images *images;
	struct hl_frames frames;
	struct hl_names *names;
	HL_VEC(const struct hotline_frame *) published; /* by frame; NULL until the caller is given it */
	struct hl_interner strings;
	struct hl_arena arena;
};

/* `options` may be NULL. */
struct hl_error *hl_context_init(struct hl_context *context, const struct hotline_options *options)
	HL_MUST_USE;
void hl_context_deinit(struct hl_context *context);

/* The image that a caller means by a path, a build ID in hex, or both. A path alone is opened at once. */
struct hl_error *hl_context_image(struct hl_context *context, const char *path, const char *build_id,
				  struct hl_image **out) HL_MUST_USE;
