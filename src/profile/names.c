#include "profile/names.h"

#include "base/map.h"
#include "base/sort.h"
#include "binary/demangle.h"
#include "profile/known_code.h"

#define UNKNOWN_DSO "[unknown]"

struct frame_names {
	const struct hl_function *function;
	struct hl_places places;
};

struct image_names {
	const char *dso;
	/* The same for images that turn out to be one binary, as when an ID arrives late or a copy has
	 * another name. 0 until used. */
	uint32_t binary;
	bool is_identified; /* as the image was when `code` was last used */
	/* By the address of the name as the image gave it, so that each is demangled once. */
	HL_MAP(const struct hl_function *) inlined;
	struct hl_known_code code;
	HL_MAP(const struct hl_function *) by_start; /* those that `code` cannot hold */
};

struct function_key {
	uint64_t start;
	uint32_t binary, name;
	uint32_t cpu_mode, is_inlined;
};

struct hl_names {
	const struct hl_frames *frames;
	struct hl_names_options options;
	HL_VEC(struct frame_names) by_frame;
	HL_VEC(struct image_names) by_image; /* after one for frames that have no image */
	HL_VEC(const struct hl_function *) functions;
	struct hl_interner function_keys, binaries, strings;
	struct hl_out scratch;
	struct hl_arena arena;
};

struct hl_error *hl_names_create(const struct hl_frames *frames, struct hl_names_options options,
				 struct hl_names **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	(*out)->frames = frames;
	(*out)->options = options;
	return NULL;
}

void hl_names_destroy(struct hl_names *names)
{
	if (!names)
		return;
	hl_vec_foreach (image, &names->by_image) {
		hl_map_deinit(&image->inlined);
		hl_map_deinit(&image->by_start);
		hl_known_code_deinit(&image->code);
	}
	hl_vec_deinit(&names->by_frame);
	hl_vec_deinit(&names->by_image);
	hl_vec_deinit(&names->functions);
	hl_interner_deinit(&names->function_keys);
	hl_interner_deinit(&names->binaries);
	hl_interner_deinit(&names->strings);
	hl_out_deinit(&names->scratch);
	hl_arena_deinit(&names->arena);
	free(names);
}

static inline size_t index_of(const struct hl_image *image)
{
	return image ? (size_t)hl_image_info(image)->index + 1 : 0;
}

/* The functions from here to hl_names_function() give NULL or HL_NO_ID if memory runs out. */

static struct image_names *add_image(struct hl_names *names, const struct hl_image *image, size_t index)
{
	if (index >= names->by_image.count && !hl_vec_resize(&names->by_image, index + 1))
		return NULL;
	struct image_names *known = &names->by_image.items[index];
	known->dso =
		hl_intern_string(&names->strings, image ? hl_image_info(image)->short_name : UNKNOWN_DSO);
	return known->dso ? known : NULL;
}

static inline struct image_names *names_of_image(struct hl_names *names, const struct hl_image *image)
{
	size_t index = index_of(image);
	bool is_known = index < names->by_image.count && names->by_image.items[index].dso;
	return HL_LIKELY(is_known) ? &names->by_image.items[index] : add_image(names, image, index);
}

static uint32_t number_binary(struct hl_names *names, struct image_names *known, const struct hl_image *image)
{
	if (known->binary || !image)
		return known->binary;
	const struct hl_image_info *info = hl_image_info(image);
	struct {
		uint8_t build_id[HL_BUILD_ID_RECORDED_MAX];
		uint32_t index;
	} key = { .index = info->build_id.size ? HL_NO_ID : info->index };
	memcpy(key.build_id, info->build_id.bytes, sizeof key.build_id);
	uint32_t number = hl_intern(&names->binaries, &key, sizeof key);
	return number == HL_NO_ID ? HL_NO_ID : (known->binary = number + 1);
}

static uint32_t number_name(struct hl_names *names, const char *linked_name, uint64_t start)
{
	struct hl_out *text = &names->scratch;
	text->size = 0;
	if (!linked_name) {
		hl_out_str(text, "0x");
		hl_out_repeat(text, '0', __builtin_clzll(start | 1) / 4);
		hl_out_hex(text, start, 0);
	} else if (names->options.mangled || !hl_demangle(linked_name, text)) {
		return hl_intern(&names->strings, linked_name, strlen(linked_name));
	}
	return text->os_error ? HL_NO_ID : hl_intern(&names->strings, text->data, text->size);
}

/* `model` lacks only its id, its name and its dso. */
static const struct hl_function *intern_function(struct hl_names *names, struct image_names *image,
						 const char *linked_name, struct hl_function model)
{
	/* An imported function has no address, only a new number wherever it was seen. */
	bool is_imported = model.image && hl_image_info(model.image)->kind == HL_IMAGE_IMPORTED;
	bool by_name_alone = model.is_inlined || is_imported;
	if (is_imported && !linked_name)
		linked_name = "[unknown]";
	struct function_key key = {
		.start = by_name_alone ? 0 : model.symbol.start.v,
		.binary = number_binary(names, image, model.image),
		.name = number_name(names, linked_name, model.symbol.start.v),
		.cpu_mode = model.cpu_mode,
		.is_inlined = model.is_inlined,
	};
	if (key.binary == HL_NO_ID || key.name == HL_NO_ID)
		return NULL;
	model.id = hl_intern(&names->function_keys, &key, sizeof key);
	if (model.id < names->functions.count)
		return names->functions.items[model.id];
	model.name = hl_interner_key(&names->strings, key.name);
	model.dso = image->dso;
	struct hl_function *function =
		model.id == HL_NO_ID ? NULL : hl_arena_new(&names->arena, struct hl_function);
	if (!function || !hl_vec_push(&names->functions, function))
		return NULL;
	*function = model;
	return function;
}

static const struct hl_function *function_of_symbol(struct hl_names *names, struct image_names *image,
						    struct hl_function model)
{
	const struct hl_function **known = hl_map_insert(&image->by_start, model.symbol.start.v);
	if (known &&
	    (!*known || (*known)->symbol.name != model.symbol.name || (*known)->cpu_mode != model.cpu_mode))
		*known = intern_function(names, image, model.symbol.name, model);
	return known ? *known : NULL;
}

/* In a pipe an ID can arrive late, and show that the file used so far was another build. */
static void follow_identity(struct image_names *known, const struct hl_image *image)
{
	if (!image || known->is_identified || !hl_image_info(image)->is_identified)
		return;
	known->is_identified = true;
	hl_known_code_deinit(&known->code);
}

static const struct hl_function *find_function(struct hl_names *names, hl_frame_id id)
{
	struct hl_frame frame = hl_frames_get(names->frames, id);
	struct image_names *image = names_of_image(names, frame.image);
	if (!image)
		return NULL;
	follow_identity(image, frame.image);
	struct hl_file_off offset = hl_frame_lookup_offset(&frame);
	hl_frame_id neighbour = hl_known_code_find(&image->code, offset, frame.cpu_mode);
	if (neighbour != HL_NO_ID)
		return names->by_frame.items[neighbour].function;

	struct hl_function model = { .image = frame.image, .cpu_mode = frame.cpu_mode };
	if (!frame.image || !hl_image_symbol(frame.image, offset, &model.symbol)) {
		model.symbol = (struct hl_symbol){ .start = frame.offset };
		return intern_function(names, image, NULL, model);
	}
	model.is_named = model.symbol.name;
	if (!model.symbol.is_undivided)
		return function_of_symbol(names, image, model);
	const struct hl_function *function = intern_function(names, image, model.symbol.name, model);
	return function && hl_known_code_add(&image->code, &model.symbol, offset, frame.cpu_mode, id)
		       ? function
		       : NULL;
}

static const struct hl_function *find_inlined(struct hl_names *names, const struct hl_function *holder,
					      const char *linked_name)
{
	struct image_names *image = names_of_image(names, holder->image);
	const struct hl_function **known =
		image ? hl_map_insert(&image->inlined, (uintptr_t)linked_name) : NULL;
	if (known && !*known) {
		struct hl_function model = *holder;
		model.is_named = model.is_inlined = true;
		*known = intern_function(names, image, linked_name, model);
	}
	return known ? *known : NULL;
}

static inline struct frame_names *names_of_frame(struct hl_names *names, hl_frame_id frame)
{
	if (HL_UNLIKELY(frame >= names->by_frame.count) &&
	    !hl_vec_resize(&names->by_frame, names->frames->by_id.count))
		return NULL;
	struct frame_names *known = &names->by_frame.items[frame];
	if (HL_UNLIKELY(!known->function))
		known->function = find_function(names, frame);
	return known->function ? known : NULL;
}

struct hl_error *hl_names_function(struct hl_names *names, hl_frame_id frame, const struct hl_function **out)
{
	const struct frame_names *known = names_of_frame(names, frame);
	HL_TRY_ALLOC(known);
	*out = known->function;
	return NULL;
}

static inline hl_frame_id find_neighbour(const struct hl_names *names, const struct hl_frame *frame)
{
	size_t index = index_of(frame->image);
	/* Until an image has its identity, the file that we find may turn out to be the wrong one. */
	if (index >= names->by_image.count || !names->by_image.items[index].is_identified)
		return HL_NO_ID;
	return hl_known_code_find(&names->by_image.items[index].code, frame->offset, frame->cpu_mode);
}

static struct hl_error *number_by_function(void *context, struct hl_frames *frames,
					   const struct hl_frame *wanted, size_t count, hl_frame_id *out)
{
	struct hl_names *names = context;
	for (size_t i = 0; i < count; i++)
		out[i] = find_neighbour(names, &wanted[i]);
	for (size_t i = 0; i < count; i++) {
		if (HL_LIKELY(out[i] != HL_NO_ID) || (out[i] = find_neighbour(names, &wanted[i])) != HL_NO_ID)
			continue;
		out[i] = hl_frames_intern(frames, &wanted[i]);
		HL_TRY_ALLOC(out[i] != HL_NO_ID);
		if (wanted[i].image && hl_image_info(wanted[i].image)->is_identified)
			HL_TRY_ALLOC(names_of_frame(names, out[i]));
	}
	return NULL;
}

struct hl_frame_numberer hl_names_by_function(struct hl_names *names)
{
	return (struct hl_frame_numberer){ number_by_function, names };
}

struct hl_error *hl_names_prepare(struct hl_names *names, const hl_frame_id *frames, size_t count)
{
	struct placed_frame {
		uint64_t place;
		hl_frame_id id;
	};
	HL_AUTO_VEC HL_VEC(struct placed_frame) unnamed = { 0 };
	HL_TRY_ALLOC(hl_vec_resize(&names->by_frame, names->frames->by_id.count));
	for (const hl_frame_id *id = frames; id < frames + count; id++) {
		struct hl_frame frame = hl_frames_get(names->frames, *id);
		/* Images may interleave in this order: that costs little, and keeps the keys short. */
		if (frame.image && !names->by_frame.items[*id].function)
			HL_TRY_ALLOC(hl_vec_push(&unnamed,
						 (struct placed_frame){ (uint32_t)frame.offset.v, *id }));
	}
	HL_TRY_ALLOC(hl_vec_sort_by_key(&unnamed));
	hl_vec_foreach (frame, &unnamed)
		HL_TRY_ALLOC(names_of_frame(names, frame->id));
	return NULL;
}

static struct hl_error *set_line(struct hl_names *names, const struct hl_source_frame *source,
				 struct hl_place *place)
{
	if (!names->options.lines || !source->file)
		return NULL;
	place->line = source->line;
	HL_TRY_ALLOC(place->file = hl_intern_string(&names->strings, source->file));
	return NULL;
}

static struct hl_error *find_places(struct hl_names *names, hl_frame_id id, struct frame_names *known)
{
	struct hl_frame frame = hl_frames_get(names->frames, id);
	struct hl_source_frames source = { 0 };
	if (frame.image && (names->options.inlines || names->options.lines))
		source = hl_image_source_frames(frame.image, hl_frame_lookup_offset(&frame));
	size_t inlined_count = names->options.inlines && source.count ? source.count - 1 : 0;
	struct hl_place *places = hl_arena_calloc(&names->arena, inlined_count + 1, sizeof *places);
	HL_TRY_ALLOC(places);

	uint32_t count = 0;
	for (size_t i = 0; i < inlined_count; i++) {
		if (!source.items[i].function)
			continue;
		struct hl_place *place = &places[count++];
		*place = (struct hl_place){ find_inlined(names, known->function, source.items[i].function),
					    .frame = id };
		HL_TRY_ALLOC(place->function);
		HL_TRY(set_line(names, &source.items[i], place));
	}
	/* The symbol, not the debug information, names the holder: then it has one name in every view. */
	places[count] = (struct hl_place){ known->function, .frame = id };
	if (source.count)
		HL_TRY(set_line(names, &source.items[inlined_count], &places[count]));
	known->places = (struct hl_places){ places, count + 1 };
	return NULL;
}

struct hl_error *hl_names_places(struct hl_names *names, hl_frame_id frame, struct hl_places *out)
{
	struct frame_names *known = names_of_frame(names, frame);
	HL_TRY_ALLOC(known);
	if (HL_UNLIKELY(!known->places.count))
		HL_TRY(find_places(names, frame, known));
	*out = known->places;
	return NULL;
}

struct hl_error *hl_names_stack(struct hl_names *names, struct hl_stack stack, struct hl_place_list *list)
{
	list->places.count = 0;
	for (uint32_t i = 0; i < stack.depth; i++) {
		struct hl_places places;
		HL_TRY(hl_names_places(names, stack.frames[i], &places));
		for (uint32_t j = 0; j < places.count; j++)
			HL_TRY_ALLOC(hl_vec_push(&list->places, &places.items[j]));
	}
	return NULL;
}

const char *hl_names_dso(struct hl_names *names, hl_frame_id frame)
{
	const struct image_names *image = names_of_image(names, hl_frames_get(names->frames, frame).image);
	return image ? image->dso : NULL;
}

uint32_t hl_names_function_count(const struct hl_names *names)
{
	return (uint32_t)names->functions.count;
}

const struct hl_frames *hl_names_frames(const struct hl_names *names)
{
	return names->frames;
}
