/* A frame as `script` prints it. Each distinct frame is formatted once, and copied from then on. */
#pragma once

#include "base/out.h"
#include "profile/names.h"
#include "stream/hit.h"

/* One way of printing frames. Set the first fields; the rest start as zeros. */
struct hl_frame_texts {
	struct hl_names *names;
	unsigned fields; /* enum hl_field */
	bool full_source_paths;
	enum hl_frame_form {
		HL_FRAME_ON_SAMPLE_LINE, /* what follows the sample's address */
		HL_FRAME_IN_CHAIN,	 /* whole lines, one for each inlined function too */
		/* The same, but a user return address is shown less one, as perf shows what it unwinds. */
		HL_FRAME_UNWOUND,
	} form;

	HL_VEC(struct hl_bytes) by_frame;
	HL_VEC(struct hl_sampled_text) by_sampled_frame;
	struct hl_out scratch;
	struct hl_arena arena;
};

void hl_frame_texts_deinit(struct hl_frame_texts *texts);
struct hl_error *hl_frame_texts_make(struct hl_frame_texts *texts, hl_frame_id frame) HL_MUST_USE;

/* For HL_FRAME_ON_SAMPLE_LINE. Unless source lines are shown, the hit's leaf may be a merged one. */
struct hl_error *hl_frame_texts_write_sampled(struct hl_frame_texts *texts, const struct hl_hit *hit,
					      struct hl_out *out) HL_MUST_USE;

static inline struct hl_error *hl_frame_texts_write(struct hl_frame_texts *texts, hl_frame_id frame,
						    struct hl_out *out)
{
	if (HL_UNLIKELY(frame >= texts->by_frame.count || !texts->by_frame.items[frame].data))
		HL_TRY(hl_frame_texts_make(texts, frame));
	hl_out_bytes(out, texts->by_frame.items[frame].data, texts->by_frame.items[frame].size);
	return NULL;
}

/* "name+0x1f" or "[unknown]", and "(/path)" or "([unknown])". */
void hl_script_write_symbol(struct hl_out *out, const struct hl_function *function, struct hl_file_off offset,
			    bool with_offset);
void hl_script_write_dso(struct hl_out *out, const struct hl_image *image);
