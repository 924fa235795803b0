/* Every distinct frame, numbered densely. All later stages see only these numbers. Zero-initialised is
 * empty, and one table may serve many recordings. */
#pragma once

#include "base/intern.h"
#include "base/map.h"
#include "binary/image.h"

typedef uint32_t hl_frame_id;

struct hl_frame {
	struct hl_file_off offset; /* unadjusted; the bare address if there is no image */
	struct hl_image *image;	   /* NULL where nothing was mapped */
	uint8_t cpu_mode;	   /* PERF_RECORD_MISC_USER, _KERNEL... */
	bool is_return;		   /* a return address, not the instruction that was running */
};

/* Innermost first. */
struct hl_stack {
	const hl_frame_id *frames;
	uint32_t depth;
};

/* Frames that differ only in their offset. */
struct hl_frame_group {
	HL_MAP(uint32_t) by_offset; /* the frame's number plus one */
};

struct hl_frames {
	HL_VEC(struct hl_frame) by_id;
	HL_MAP(struct hl_frame_group) groups;
};

/* HL_NO_ID if memory runs out. */
hl_frame_id hl_frames_intern(struct hl_frames *frames, const struct hl_frame *frame) HL_MUST_USE;
void hl_frames_deinit(struct hl_frames *frames);

/* Stands in for hl_frames_intern() on many frames. It may give another of the same image that serves as well.
 */
struct hl_frame_numberer {
	struct hl_error *(*number)(void *context, struct hl_frames *frames, const struct hl_frame *wanted,
				   size_t count, hl_frame_id *out);
	void *context;
};

static inline struct hl_frame hl_frames_get(const struct hl_frames *frames, hl_frame_id id)
{
	return frames->by_id.items[id];
}

/* Where to look a frame up: a call can be its function's last instruction, so that the return address
 * is already in the next one. */
static inline struct hl_file_off hl_frame_lookup_offset(const struct hl_frame *frame)
{
	return (struct hl_file_off){ frame->offset.v - (frame->is_return && frame->offset.v) };
}
