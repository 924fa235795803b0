#include "view/tui/model/code.h"

static struct hl_error *list_lines(struct hl_code_view *code)
{
	code->lines.count = 0;
	for (uint32_t row = 0; row < code->listing->rows.count; row++) {
		enum hl_listing_row_kind kind = code->listing->rows.items[row].kind;
		if (!code->hides_source || kind == HL_LISTING_LABEL || kind == HL_LISTING_INSTRUCTION)
			HL_TRY_ALLOC(hl_vec_push(&code->lines, row));
	}
	hl_scroll_recount(&code->scroll, code->lines.count);
	return NULL;
}

/* What an instruction costs itself counts for more than what it calls. */
static int compare_heat(const void *left, const void *right, void *context)
{
	const struct hl_instruction *a = (const struct hl_instruction *)context + *(const uint32_t *)left;
	const struct hl_instruction *b = (const struct hl_instruction *)context + *(const uint32_t *)right;
	int order = HL_COMPARE(b->self->period, a->self->period);
	if (!order)
		order = HL_COMPARE(b->callees->period, a->callees->period);
	return order ? order : HL_COMPARE(a, b);
}

struct hl_error *hl_code_load(struct hl_code_view *code, const struct hl_listing *listing)
{
	bool is_first = !code->listing;
	code->listing = listing;
	code->hottest.count = 0;
	for (uint32_t i = 0; i < listing->instructions.count; i++) {
		const struct hl_instruction *instruction = &listing->instructions.items[i];
		code->has_callees |= instruction->callees->samples != 0;
		if (instruction->self->samples || instruction->callees->samples)
			HL_TRY_ALLOC(hl_vec_push(&code->hottest, i));
	}
	hl_vec_sort_with(&code->hottest, compare_heat, listing->instructions.items);
	HL_TRY(list_lines(code));
	if (is_first)
		hl_code_select_hottest(code);
	return NULL;
}

void hl_code_deinit(struct hl_code_view *code)
{
	hl_vec_deinit(&code->lines);
	hl_vec_deinit(&code->hottest);
	hl_vec_deinit(&code->trail);
}

const struct hl_instruction *hl_code_instruction(const struct hl_code_view *code, size_t line)
{
	if (line >= code->lines.count || hl_code_row(code, line)->kind != HL_LISTING_INSTRUCTION)
		return NULL;
	return &code->listing->instructions.items[hl_code_row(code, line)->instruction];
}

size_t hl_code_line_of(const struct hl_code_view *code, uint32_t instruction)
{
	const struct {
		uint32_t row;
	} *lines = (const void *)code->lines.items;
	return hl_count_at_most(lines, code->lines.count, row,
				code->listing->instructions.items[instruction].row) -
	       1;
}

struct hl_weight hl_code_cost(const struct hl_code_view *code, size_t line)
{
	const struct hl_instruction *instruction = hl_code_instruction(code, line);
	struct hl_weight cost = instruction ? *instruction->self : (struct hl_weight){ 0 };
	if (hl_code_row(code, line)->kind != HL_LISTING_SOURCE)
		return cost;
	while (++line < code->lines.count && hl_code_row(code, line)->kind >= HL_LISTING_LABEL) {
		instruction = hl_code_instruction(code, line);
		if (instruction)
			hl_weight_add(&cost, *instruction->self);
	}
	return cost;
}

void hl_code_select(struct hl_code_view *code, uint32_t instruction)
{
	if (instruction < code->listing->instructions.count)
		hl_scroll_jump(&code->scroll, hl_code_line_of(code, instruction));
}

static uint32_t selected_instruction(const struct hl_code_view *code)
{
	return code->lines.count ? hl_code_row(code, code->scroll.selected)->instruction : HL_NO_ID;
}

struct hl_error *hl_code_toggle_source(struct hl_code_view *code)
{
	uint32_t instruction = selected_instruction(code);
	code->hides_source = !code->hides_source;
	HL_TRY(list_lines(code));
	hl_code_select(code, instruction);
	return NULL;
}

void hl_code_select_hottest(struct hl_code_view *code)
{
	if (code->hottest.count)
		hl_code_select(code, code->hottest.items[0]);
}

void hl_code_select_next_hot(struct hl_code_view *code, bool backwards)
{
	size_t count = code->hottest.count;
	size_t rank = 0;
	while (rank < count && code->hottest.items[rank] != selected_instruction(code))
		rank++;
	if (rank == count)
		hl_code_select_hottest(code);
	else
		hl_code_select(code, code->hottest.items[(rank + (backwards ? count - 1 : 1)) % count]);
}

bool hl_code_search(struct hl_code_view *code, const char *text, size_t start, bool backwards)
{
	size_t count = code->lines.count;
	for (size_t step = 0; step < count; step++) {
		size_t line = (start + (backwards ? count - step : step)) % count;
		if (strcasestr(hl_code_row(code, line)->text, text)) {
			hl_scroll_jump(&code->scroll, line);
			return true;
		}
	}
	return false;
}

struct hl_error *hl_code_follow(struct hl_code_view *code)
{
	HL_TRY_ALLOC(hl_vec_push(&code->trail, selected_instruction(code)));
	hl_code_select(code, hl_code_instruction(code, code->scroll.selected)->target.instruction);
	return NULL;
}

bool hl_code_go_back(struct hl_code_view *code)
{
	if (!code->trail.count)
		return false;
	hl_code_select(code, code->trail.items[--code->trail.count]);
	return true;
}
