#include "stream/frames.h"

struct frame_key {
	uint64_t offset;
	uint32_t image;
	uint16_t cpu_mode, is_return;
};

hl_frame_id hl_frames_intern(struct hl_frames *frames, const struct hl_frame *frame)
{
	struct frame_key key = {
		.offset = frame->offset.v,
		.image = frame->image ? hl_image_info(frame->image)->index : HL_NO_ID,
		.cpu_mode = frame->cpu_mode,
		.is_return = frame->is_return,
	};
	if (!hl_vec_reserve(&frames->by_id, frames->by_id.count + 1))
		return HL_NO_ID;
	hl_frame_id id = hl_intern(&frames->keys, &key, sizeof key);
	if (id == frames->by_id.count)
		frames->by_id.items[frames->by_id.count++] = *frame;
	return id;
}

void hl_frames_deinit(struct hl_frames *frames)
{
	hl_vec_deinit(&frames->by_id);
	hl_interner_deinit(&frames->keys);
}
