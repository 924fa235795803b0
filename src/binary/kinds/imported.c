/* Names from another tool's profile. Each distinct list of inlined frames gets the next offset. */
#include "binary/kinds/kind.h"

struct imported {
	struct hl_interner strings;
	struct hl_interner lists;	/* of struct hl_source_frame, by offset */
	HL_MAP(uint64_t) first_offsets; /* by function, plus one */
};

static void destroy(void *state)
{
	struct imported *imported = state;
	hl_interner_deinit(&imported->strings);
	hl_interner_deinit(&imported->lists);
	hl_map_deinit(&imported->first_offsets);
	free(imported);
}

static bool intern_in_place(struct imported *imported, const char **text)
{
	return !*text || (*text = hl_intern_string(&imported->strings, *text));
}

struct hl_error *hl_image_import(struct hl_image *image, struct hl_source_frames frames,
				 struct hl_file_off *out)
{
	if (!image->state)
		HL_TRY_ALLOC(image->state = calloc(1, sizeof(struct imported)));
	struct imported *imported = image->state;
	HL_AUTO_VEC HL_VEC(struct hl_source_frame) list = { 0 };
	HL_TRY_ALLOC(hl_vec_extend(&list, frames.items, frames.count) &&
		     hl_vec_resize(&list, frames.count ?: 1));
	hl_vec_foreach (frame, &list)
		HL_TRY_ALLOC(intern_in_place(imported, &frame->function) &&
			     intern_in_place(imported, &frame->file));

	uint64_t *first = hl_map_insert(&imported->first_offsets, (uintptr_t)hl_vec_last(&list).function);
	HL_TRY_ALLOC(first);
	uint32_t offset = hl_intern(&imported->lists, list.items, list.count * sizeof *list.items);
	HL_TRY_ALLOC(offset != HL_NO_ID);
	if (!*first)
		*first = (uint64_t)offset + 1;
	out->v = offset;
	return NULL;
}

static struct hl_source_frames frames_at(struct hl_image *image, struct hl_file_off offset)
{
	const struct imported *imported = image->state;
	if (!imported || offset.v >= hl_interner_count(&imported->lists))
		return (struct hl_source_frames){ 0 };
	return (struct hl_source_frames){
		hl_interner_key(&imported->lists, (uint32_t)offset.v),
		hl_interner_key_size(&imported->lists, (uint32_t)offset.v) / sizeof(struct hl_source_frame),
	};
}

/* All the offsets of one function start at its first, so that they count as one. */
static bool symbol_at(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	struct imported *imported = image->state;
	struct hl_source_frames frames = frames_at(image, offset);
	const char *name = frames.count ? frames.items[frames.count - 1].function : NULL;
	if (name)
		*out = (struct hl_symbol){ name,
					   { *hl_map_find(&imported->first_offsets, (uintptr_t)name) - 1 },
					   1 };
	return name;
}

const struct hl_image_ops hl_imported_ops = {
	.destroy_state = destroy,
	.symbol = symbol_at,
	.frames = frames_at,
};
