#include "view/script/frame_text.h"

#include "base/text.h"
#include "view/script/fields.h"

#define UNKNOWN "[unknown]"
#define INLINED " (inlined)"

/* " name+0x (/path)", and where in that the offset goes. */
struct hl_sampled_text {
	const char *text;
	uint32_t size, offset_place;
	struct hl_file_off function_start;
	bool shows_offset;
};

void hl_frame_texts_deinit(struct hl_frame_texts *texts)
{
	hl_vec_deinit(&texts->by_frame);
	hl_vec_deinit(&texts->by_sampled_frame);
	hl_out_deinit(&texts->scratch);
	hl_arena_deinit(&texts->arena);
}

static void write_name(struct hl_out *out, const char *name, bool with_offset, uint64_t offset)
{
	hl_out_text(out, name ? name : UNKNOWN);
	if (name && with_offset) {
		hl_out_str(out, "+0x");
		hl_out_hex(out, offset, 0);
	}
}

void hl_script_write_symbol(struct hl_out *out, const struct hl_function *function, struct hl_file_off offset,
			    bool with_offset)
{
	write_name(out, function->is_named ? function->name : NULL, with_offset,
		   offset.v - function->symbol.start.v);
}

void hl_script_write_dso(struct hl_out *out, const struct hl_image *image)
{
	hl_out_char(out, '(');
	hl_out_text(out, image ? hl_image_info(image)->path : UNKNOWN);
	hl_out_char(out, ')');
}

/* One place of a frame, with the function that holds it. Both are NULL if no name is printed. */
struct line {
	struct hl_frame frame;
	const struct hl_place *place;
	const struct hl_function *holder;
};

static void write_source_line(struct hl_frame_texts *texts, const struct line *line)
{
	struct hl_out *out = &texts->scratch;
	if (!line->frame.image)
		return;
	hl_out_str(out, "\n  ");
	const char *file = line->place->file;
	if (file) {
		hl_out_text(out, texts->full_source_paths ? file : hl_base_name(file));
		hl_out_char(out, ':');
		hl_out_unsigned(out, line->place->line, 0);
	} else {
		hl_out_text(out, line->holder->dso);
		hl_out_char(out, '[');
		hl_out_hex(out, line->frame.offset.v, 0);
		hl_out_char(out, ']');
	}
}

static void write_line(struct hl_frame_texts *texts, const struct line *line)
{
	struct hl_out *out = &texts->scratch;
	const struct hl_function *function = line->place ? line->place->function : NULL;
	bool is_inlined = function && function->is_inlined && texts->form != HL_FRAME_ON_SAMPLE_LINE;
	if (function && (texts->fields & HL_FIELD_SYMBOL)) {
		const struct hl_function *shown = is_inlined ? function : line->holder;
		hl_out_char(out, ' ');
		write_name(out, shown->is_named ? shown->name : NULL, texts->fields & HL_FIELD_SYMBOL_OFFSET,
			   line->frame.offset.v - line->holder->symbol.start.v);
	}
	if ((texts->fields & HL_FIELD_DSO) && !is_inlined) {
		hl_out_char(out, ' ');
		hl_script_write_dso(out, line->frame.image);
	}
	if (function && (texts->fields & HL_FIELD_SOURCE_LINE))
		write_source_line(texts, line);
	if (is_inlined)
		hl_out_str(out, INLINED);
}

/* Debug information is slow to load, and is asked for only if it can change the line. */
static struct hl_error *find_places(struct hl_frame_texts *texts, hl_frame_id id, struct hl_place *lone,
				    struct hl_places *out)
{
	*out = (struct hl_places){ NULL, 1 };
	if (!(texts->fields & (HL_FIELD_SYMBOL | HL_FIELD_SOURCE_LINE)))
		return NULL;
	if (texts->form != HL_FRAME_ON_SAMPLE_LINE || (texts->fields & HL_FIELD_SOURCE_LINE))
		return hl_names_places(texts->names, id, out);
	out->items = lone;
	return hl_names_function(texts->names, id, &lone->function);
}

struct hl_error *hl_frame_texts_make(struct hl_frame_texts *texts, hl_frame_id frame)
{
	const struct hl_frames *frames = hl_names_frames(texts->names);
	struct hl_place lone = { 0 };
	struct hl_places places;
	HL_TRY(find_places(texts, frame, &lone, &places));
	struct line line = { hl_frames_get(frames, frame), places.items,
			     places.items ? places.items[places.count - 1].function : NULL };
	if (texts->form == HL_FRAME_UNWOUND && line.frame.cpu_mode == PERF_RECORD_MISC_USER)
		line.frame.offset = hl_frame_lookup_offset(&line.frame);

	/* perf shows offsets for a process's code, but addresses for all of the kernel's. */
	uint64_t load_address = line.frame.image ? hl_image_info(line.frame.image)->load_address.v : 0;
	struct hl_out *out = &texts->scratch;
	out->size = 0;
	if (texts->form == HL_FRAME_ON_SAMPLE_LINE)
		write_line(texts, &line);
	for (uint32_t i = 0; texts->form != HL_FRAME_ON_SAMPLE_LINE && i < places.count; i++) {
		line.place = places.items ? &places.items[i] : NULL;
		hl_out_char(out, '\t');
		hl_out_hex(out, load_address + line.frame.offset.v, 16);
		write_line(texts, &line);
		hl_out_char(out, '\n');
	}

	HL_TRY_ALLOC(!out->os_error && hl_vec_resize(&texts->by_frame, frames->by_id.count));
	struct hl_bytes *text = &texts->by_frame.items[frame];
	*text = (struct hl_bytes){ hl_arena_copy(&texts->arena, out->data, out->size), out->size };
	HL_TRY_ALLOC(text->data);
	return NULL;
}

static struct hl_error *make_sampled_text(struct hl_frame_texts *texts, hl_frame_id id)
{
	const struct hl_frames *frames = hl_names_frames(texts->names);
	struct hl_frame frame = hl_frames_get(frames, id);
	const struct hl_function *function;
	HL_TRY(hl_names_function(texts->names, id, &function));
	struct hl_sampled_text known = {
		.function_start = function->symbol.start,
		.shows_offset = function->is_named && (texts->fields & HL_FIELD_SYMBOL_OFFSET),
	};

	struct hl_out *out = &texts->scratch;
	out->size = 0;
	hl_out_char(out, ' ');
	write_name(out, function->is_named ? function->name : NULL, false, 0);
	hl_out_str(out, known.shows_offset ? "+0x" : "");
	known.offset_place = (uint32_t)out->size;
	if (texts->fields & HL_FIELD_DSO) {
		hl_out_char(out, ' ');
		hl_script_write_dso(out, frame.image);
	}
	known.size = (uint32_t)out->size;
	HL_TRY_ALLOC(!out->os_error && (known.text = hl_arena_copy(&texts->arena, out->data, out->size)) &&
		     hl_vec_resize(&texts->by_sampled_frame, frames->by_id.count));
	texts->by_sampled_frame.items[id] = known;
	return NULL;
}

struct hl_error *hl_frame_texts_write_sampled(struct hl_frame_texts *texts, const struct hl_hit *hit,
					      struct hl_out *out)
{
	if ((texts->fields & (HL_FIELD_SYMBOL | HL_FIELD_SOURCE_LINE)) != HL_FIELD_SYMBOL)
		return hl_frame_texts_write(texts, hit->leaf, out);
	if (hit->leaf >= texts->by_sampled_frame.count || !texts->by_sampled_frame.items[hit->leaf].text)
		HL_TRY(make_sampled_text(texts, hit->leaf));
	const struct hl_sampled_text *known = &texts->by_sampled_frame.items[hit->leaf];
	hl_out_bytes(out, known->text, known->offset_place);
	if (known->shows_offset) {
		struct hl_file_off offset =
			hit->leaf_is_merged ? hit->sampled_offset
					    : hl_frames_get(hl_names_frames(texts->names), hit->leaf).offset;
		hl_out_hex(out, offset.v - known->function_start.v, 0);
	}
	hl_out_bytes(out, known->text + known->offset_place, known->size - known->offset_place);
	return NULL;
}
