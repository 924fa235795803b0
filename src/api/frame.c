#include "api/frame.h"

#include "perfdata/abi.h"

struct published_frame {
	struct hotline_frame public;
	struct hl_context *context;
	hl_frame_id id;
	const struct hotline_place *places; /* NULL until asked for */
};

static struct published_frame *whole_of(const struct hotline_frame *frame)
{
	return (struct published_frame *)frame;
}

static struct hl_error *describe(struct hl_context *context, struct hl_frame frame, struct hotline_frame *out)
{
	*out = (struct hotline_frame){
		.offset = frame.offset.v,
		.is_return = frame.is_return,
		.is_kernel = frame.cpu_mode == PERF_RECORD_MISC_KERNEL ||
			     frame.cpu_mode == PERF_RECORD_MISC_GUEST_KERNEL,
	};
	if (!frame.image)
		return NULL;
	const struct hl_image_info *info = hl_image_info(frame.image);
	out->image = info->path;
	if (info->build_id.size)
		HL_TRY_ALLOC(out->build_id = hl_intern_string(&context->strings,
							      hl_build_id_format(&info->build_id).text));
	return NULL;
}

struct hl_error *hl_publish_frame(struct hl_context *context, hl_frame_id id,
				  const struct hotline_frame **out)
{
	if (id >= context->published.count)
		HL_TRY_ALLOC(hl_vec_resize(&context->published, context->frames.by_id.count));
	const struct hotline_frame **known = &context->published.items[id];
	if (!*known) {
		struct published_frame *frame = hl_arena_new(&context->arena, struct published_frame);
		HL_TRY_ALLOC(frame);
		*frame = (struct published_frame){ .context = context, .id = id };
		HL_TRY(describe(context, hl_frames_get(&context->frames, id), &frame->public));
		*known = &frame->public;
	}
	*out = *known;
	return NULL;
}

struct hl_error *hl_publish_new_frame(struct hl_context *context, const struct hl_frame *frame,
				      const struct hotline_frame **out)
{
	hl_frame_id id = hl_frames_intern(&context->frames, frame);
	HL_TRY_ALLOC(id != HL_NO_ID);
	return hl_publish_frame(context, id, out);
}

static const char *name_of(const struct hl_function *function)
{
	return function->is_named ? function->name : NULL;
}

static struct hl_error *find_function(const struct published_frame *frame, const char **name)
{
	HL_REQUIRE_RESULT(name);
	HL_REQUIRE(frame);
	const struct hl_function *function;
	HL_TRY(hl_names_function(frame->context->names, frame->id, &function));
	*name = name_of(function);
	return NULL;
}

struct hotline_error *hotline_frame_function(const struct hotline_frame *frame, const char **name)
{
	return hl_publish(find_function(whole_of(frame), name));
}

static struct hl_error *link_places(struct published_frame *frame)
{
	struct hl_places found;
	HL_TRY(hl_names_places(frame->context->names, frame->id, &found));
	struct hotline_place *places = hl_arena_calloc(&frame->context->arena, found.count, sizeof *places);
	HL_TRY_ALLOC(places);
	for (uint32_t i = 0; i < found.count; i++) {
		const struct hl_place *place = &found.items[i];
		places[i] = (struct hotline_place){ name_of(place->function), place->file, place->line,
						    i + 1 < found.count ? &places[i + 1] : NULL };
	}
	frame->places = places;
	return NULL;
}

static struct hl_error *find_places(struct published_frame *frame, const struct hotline_place **innermost)
{
	HL_REQUIRE_RESULT(innermost);
	HL_REQUIRE(frame);
	if (!frame->places)
		HL_TRY(link_places(frame));
	*innermost = frame->places;
	return NULL;
}

struct hotline_error *hotline_frame_places(const struct hotline_frame *frame,
					   const struct hotline_place **innermost)
{
	return hl_publish(find_places(whole_of(frame), innermost));
}

enum hotline_trust hotline_frame_trust(const struct hotline_frame *frame)
{
	const struct published_frame *whole = whole_of(frame);
	struct hl_image *image = whole ? hl_frames_get(&whole->context->frames, whole->id).image : NULL;
	switch (image ? hl_image_trust(image) : HL_IMAGE_MISSING) {
	case HL_IMAGE_VERIFIED:
		return HOTLINE_IMAGE_VERIFIED;
	case HL_IMAGE_UNVERIFIED:
		return HOTLINE_IMAGE_UNVERIFIED;
	case HL_IMAGE_CHANGED:
		return HOTLINE_IMAGE_CHANGED;
	case HL_IMAGE_DAMAGED:
		return HOTLINE_IMAGE_DAMAGED;
	case HL_IMAGE_MISSING:
		break;
	}
	return HOTLINE_IMAGE_MISSING;
}
