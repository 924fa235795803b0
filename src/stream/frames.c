#include "stream/frames.h"

hl_frame_id hl_frames_intern(struct hl_frames *frames, const struct hl_frame *frame)
{
	uint32_t image = frame->image ? hl_image_info(frame->image)->index : HL_NO_ID;
	struct hl_frame_group *group = hl_map_insert(
		&frames->groups, hl_pair_key(image, (uint32_t)frame->cpu_mode << 1 | frame->is_return));
	uint32_t *number = group ? hl_map_insert(&group->by_offset, frame->offset.v) : NULL;
	if (number && !*number && frames->by_id.count < HL_NO_ID - 1 && hl_vec_push(&frames->by_id, *frame))
		*number = (uint32_t)frames->by_id.count;
	return number ? *number - 1 : HL_NO_ID;
}

void hl_frames_deinit(struct hl_frames *frames)
{
	hl_map_foreach (group, &frames->groups)
		hl_map_deinit(&group->value.by_offset);
	hl_map_deinit(&frames->groups);
	hl_vec_deinit(&frames->by_id);
}
