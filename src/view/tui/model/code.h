/* A way through one function's listing: which rows are shown, which is selected, and where jumps led. */
#pragma once

#include "annotate/listing.h"
#include "view/tui/model/scroll.h"

/* Zero-initialised is empty. */
struct hl_code_view {
	const struct hl_listing *listing;
	bool hides_source;
	HL_VEC(uint32_t) lines; /* the rows that are shown */
	struct hl_scroll scroll;
	bool has_callees; /* some cost lies in what it calls */

	/* private */
	HL_VEC(uint32_t) hottest; /* the instructions that have a cost, highest first */
	HL_VEC(uint32_t) trail;	  /* the jumps that were followed */
};

/* The first listing opens at its hottest instruction. A later one, of the same function, keeps the place.
 * The listing must last until the next call. */
struct hl_error *hl_code_load(struct hl_code_view *code, const struct hl_listing *listing) HL_MUST_USE;
void hl_code_deinit(struct hl_code_view *code);

static inline const struct hl_listing_row *hl_code_row(const struct hl_code_view *code, size_t line)
{
	return &code->listing->rows.items[code->lines.items[line]];
}

/* NULL unless the line is an instruction. */
const struct hl_instruction *hl_code_instruction(const struct hl_code_view *code, size_t line);
size_t hl_code_line_of(const struct hl_code_view *code, uint32_t instruction);
/* The cost of an instruction, or of those under a line of source, without what they call. */
struct hl_weight hl_code_cost(const struct hl_code_view *code, size_t line);

struct hl_error *hl_code_toggle_source(struct hl_code_view *code) HL_MUST_USE;
void hl_code_select(struct hl_code_view *code, uint32_t instruction);
void hl_code_select_hottest(struct hl_code_view *code);
/* The next hottest after the selected instruction, or the one before. It wraps around. */
void hl_code_select_next_hot(struct hl_code_view *code, bool backwards);
/* The first line from `start` on, wrapping around, that holds `text`. False if none does. */
bool hl_code_search(struct hl_code_view *code, const char *text, size_t start, bool backwards);

/* The selected line must be a jump whose target is inside. */
struct hl_error *hl_code_follow(struct hl_code_view *code) HL_MUST_USE;
/* Back to the last jump that was followed. False if there is none. */
bool hl_code_go_back(struct hl_code_view *code);
