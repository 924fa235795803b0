#include "view/text/symbolized.h"

#include <inttypes.h>

#include "base/text.h"
#include "binary/demangle.h"
#include "view/json.h"

struct answer {
	const struct hl_symbolized_style *style;
	uint64_t asked;
	json_t *json_frames;
	struct hl_out *out;
};

/* `distance` is from the start of the function's symbol, or NULL if there is none. */
static void print_text(const struct answer *answer, const struct hl_source_frame *frame,
		       const uint64_t *distance, bool is_inlined)
{
	struct hl_out *out = answer->out;
	hl_out_str(out, "0x");
	hl_out_hex(out, answer->asked, 0);
	hl_out_char(out, ' ');
	hl_out_text(out, frame->function ?: "[unknown]");
	if (distance) {
		hl_out_str(out, "+0x");
		hl_out_hex(out, *distance, 0);
	}
	if (frame->file) {
		hl_out_str(out, " at ");
		hl_out_text(out, frame->file);
		hl_out_char(out, ':');
		hl_out_unsigned(out, frame->line, 0);
	}
	if (frame->file && frame->column) {
		hl_out_char(out, ':');
		hl_out_unsigned(out, frame->column, 0);
	}
	hl_out_str(out, is_inlined ? " (inlined)\n" : "\n");
}

static struct hl_error *add_frame(const struct answer *answer, struct hl_source_frame frame,
				  const uint64_t *distance, bool is_inlined)
{
	HL_AUTO_OUT struct hl_out demangled = { 0 };
	if (frame.function && !answer->style->mangled && hl_demangle(frame.function, &demangled))
		HL_TRY_ALLOC(frame.function = hl_out_string(&demangled));
	if (!answer->style->json) {
		print_text(answer, &frame, distance, is_inlined);
		return NULL;
	}
	json_t *object = json_pack("{s:o, s:o, s:o, s:I, s:I, s:b}", "function", hl_json_text(frame.function),
				   "offset", distance ? json_integer((json_int_t)*distance) : json_null(),
				   "file", hl_json_text(frame.file), "line", (json_int_t)frame.line, "column",
				   (json_int_t)frame.column, "inlined", is_inlined);
	HL_TRY_ALLOC(json_array_append_new(answer->json_frames, object) == 0);
	return NULL;
}

/* As in every other view, the symbol names the outermost function if there is one. */
static struct hl_error *add_frames(const struct answer *answer, struct hl_image *image,
				   struct hl_file_off offset)
{
	struct hl_symbol symbol = { 0 };
	bool has_symbol = image && hl_image_symbol(image, offset, &symbol) && symbol.name;
	struct hl_source_frames frames =
		image ? hl_image_source_frames(image, offset) : (struct hl_source_frames){ 0 };
	size_t inlined_count = answer->style->inlines && frames.count ? frames.count - 1 : 0;
	for (size_t i = 0; i < inlined_count; i++)
		HL_TRY(add_frame(answer, frames.items[i], NULL, true));

	struct hl_source_frame holder =
		frames.count ? frames.items[inlined_count] : (struct hl_source_frame){ 0 };
	if (has_symbol || frames.count)
		holder.function = has_symbol ? symbol.name : frames.items[frames.count - 1].function;
	uint64_t distance = offset.v - symbol.start.v;
	return add_frame(answer, holder, has_symbol ? &distance : NULL, false);
}

struct hl_error *hl_symbolized_print(const struct hl_symbolized_style *style, uint64_t asked,
				     struct hl_image *image, struct hl_file_off offset, struct hl_out *out)
{
	json_auto_t *frames = style->json ? json_array() : NULL;
	HL_TRY(add_frames(&(struct answer){ style, asked, frames, out }, image, offset));
	if (!style->json)
		return NULL;
	HL_TRY(hl_json_write(
		json_pack("{s:o, s:O}", "address", json_sprintf("0x%" PRIx64, asked), "frames", frames),
		JSON_COMPACT, out));
	hl_out_char(out, '\n');
	return NULL;
}
