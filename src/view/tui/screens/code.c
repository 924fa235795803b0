/* One function's instructions, between the lines of its source. */
#include <inttypes.h>

#include "base/text.h"
#include "view/tui/model/code.h"
#include "view/tui/screen.h"

enum { COST_WIDTH = 8, PERIOD_WIDTH = 13, JUMP_WIDTH = 3, MIN_PLACE_WIDTH = 5 };

enum unit { PERCENT, SAMPLES, PERIOD, UNIT_COUNT };

struct code_screen {
	struct hl_screen screen;
	struct hl_subject subject; /* its names are in `arena`, as it outlives annotators */
	struct hl_arena arena;
	struct hl_listing *listing;
	struct hl_code_view code;
	uint64_t whole; /* the function's period, with what it calls */
	enum unit unit;
	bool shows_offsets;
	bool has_start;
	struct hl_elf_vaddr start;
};

static struct hl_error *reload(struct hl_screen *screen)
{
	struct code_screen *self = (struct code_screen *)screen;
	struct hl_annotator *annotator;
	hl_listing_destroy(HL_TAKE(self->listing));
	HL_TRY(hl_focus_annotator(screen->focus, &annotator));
	if (!annotator)
		return hl_error_new(HL_NOT_FOUND, "there are no samples");
	HL_TRY(hl_listing_create(annotator, &self->subject, &self->listing));
	HL_TRY(hl_code_load(&self->code, self->listing));
	self->whole = self->listing->self->period;
	hl_vec_foreach (instruction, &self->listing->instructions)
		self->whole += instruction->callees->period;
	if (self->has_start)
		hl_code_select(&self->code, hl_listing_find(self->listing, self->start));
	self->has_start = false;
	return NULL;
}

static int cost_width(const struct code_screen *self)
{
	return self->unit == PERIOD ? PERIOD_WIDTH : COST_WIDTH;
}

static uint64_t shown_address(const struct code_screen *self, const struct hl_instruction *instruction)
{
	return instruction->address.v - (self->shows_offsets ? self->listing->start.v : 0);
}

/* Of the column of addresses and line numbers. */
static int place_width(const struct code_screen *self)
{
	if (!self->listing->instructions.count)
		return MIN_PLACE_WIDTH;
	int digits =
		16 - __builtin_clzll(shown_address(self, &hl_vec_last(&self->listing->instructions)) | 1) / 4;
	return HL_MAX(digits, MIN_PLACE_WIDTH);
}

static void draw_cost(const struct code_screen *self, struct hl_pen *pen, struct hl_weight cost,
		      uint64_t whole)
{
	double percent = hl_percent(cost.period, whole);
	struct hl_pen part = hl_pen_take(pen, cost_width(self), hl_heat_style(percent));
	if (cost.samples && self->unit == PERCENT)
		hl_pen_printf(&part, "%*.2f%%", COST_WIDTH - 1, percent);
	else if (cost.samples)
		hl_pen_printf(&part, "%*" PRIu64, cost_width(self),
			      self->unit == SAMPLES ? cost.samples : cost.period);
}

/* This line's part of the line from the selected jump to its target. */
static void draw_jump(const struct code_screen *self, size_t line, struct hl_pen pen)
{
	size_t from = self->code.scroll.selected;
	const struct hl_instruction *jump = hl_code_instruction(&self->code, from);
	if (!jump || jump->target.kind != HL_DESTINATION_INSIDE)
		return;
	size_t to = hl_code_line_of(&self->code, jump->target.instruction);
	if (line < HL_MIN(from, to) || line > HL_MAX(from, to))
		return;
	if (line != from && line != to) {
		hl_pen_glyph(&pen, L'│', '|');
		return;
	}
	hl_pen_glyph(&pen, line == HL_MIN(from, to) ? L'┌' : L'└', '+');
	hl_pen_glyph(&pen, L'─', '-');
	hl_pen_glyph(&pen, line == to ? L'▸' : L'─', line == to ? '>' : '-');
}

static void draw_instruction(const struct code_screen *self, const struct hl_instruction *instruction,
			     struct hl_pen *pen)
{
	pen->style = HL_STYLE_FAINT;
	hl_pen_printf(pen, "%*" PRIx64 "  ", place_width(self), shown_address(self, instruction));
	pen->style = HL_STYLE_ACCENT;
	enum hl_arrow arrow = hl_instruction_arrow(instruction);
	if (arrow != HL_ARROW_NONE)
		hl_pen_glyph(pen, arrow == HL_ARROW_UP ? L'↑' : L'↓', arrow == HL_ARROW_UP ? '^' : 'v');
	else if (instruction->flow == HL_FLOW_CALL)
		hl_pen_glyph(pen, L'→', '>');
	else if (instruction->flow == HL_FLOW_RETURN)
		hl_pen_glyph(pen, L'←', '<');
	else
		hl_pen_text(pen, " ");
	hl_pen_text(pen, " ");
	hl_pen_styled(pen, hl_heat_style(hl_percent(instruction->self->period, self->listing->self->period)),
		      instruction->text);
}

static void draw_source(const struct code_screen *self, size_t line, struct hl_pen *pen)
{
	const struct hl_listing_row *row = hl_code_row(&self->code, line);
	double percent = hl_percent(hl_code_cost(&self->code, line).period, self->listing->self->period);
	pen->style = hl_heat_style(percent) == HL_STYLE_HOT ? HL_STYLE_HOT : HL_STYLE_SOURCE;
	hl_pen_printf(pen, "%*" PRIu32 ": ", place_width(self) - 1, row->line);
	if (row->file->was_found)
		hl_pen_text(pen, row->text + strspn(row->text, " "));
	else
		hl_pen_printf(pen, "(%s)", hl_base_name(row->file->path));
}

static void draw_line(const struct code_screen *self, size_t line, struct hl_pen pen)
{
	const struct hl_listing_row *row = hl_code_row(&self->code, line);
	const struct hl_instruction *instruction = hl_code_instruction(&self->code, line);
	const struct hl_weight nothing = { 0 };
	draw_cost(self, &pen, instruction ? *instruction->self : nothing, self->listing->self->period);
	if (self->code.has_callees)
		draw_cost(self, &pen, instruction ? *instruction->callees : nothing, self->whole);
	hl_pen_text(&pen, " ");
	draw_jump(self, line, hl_pen_take(&pen, JUMP_WIDTH, HL_STYLE_ACCENT));

	struct hl_pen highlight = pen;
	if (instruction) {
		draw_instruction(self, instruction, &pen);
	} else if (row->kind == HL_LISTING_SOURCE) {
		draw_source(self, line, &pen);
	} else {
		hl_pen_take(&pen, place_width(self) + 1, pen.style);
		hl_pen_styled(&pen, row->kind == HL_LISTING_LABEL ? HL_STYLE_ACCENT : HL_STYLE_FAINT,
			      row->text);
	}
	highlight.style = line == self->code.scroll.selected ? HL_STYLE_SELECTED : HL_STYLE_MATCH;
	if (line == self->code.scroll.selected ||
	    (*self->screen.search && strcasestr(row->text, self->screen.search)))
		hl_pen_restyle(&highlight);
}

static void draw_heading(const struct code_screen *self, struct hl_canvas *canvas)
{
	struct hl_pen pen = hl_pen_on_row(canvas, HL_SCREEN_TOP, HL_STYLE_STRONG);
	hl_pen_printf(&pen, "%*s", cost_width(self), "Self");
	if (self->code.has_callees)
		hl_pen_printf(&pen, "%*s", cost_width(self), "Calls");
	hl_pen_take(&pen, 1 + JUMP_WIDTH, pen.style);
	if (self->subject.inlined)
		hl_pen_printf(&pen, "%s, inlined in ", self->subject.inlined);
	hl_pen_text(&pen, self->subject.name);
	pen.style = HL_STYLE_FAINT;
	hl_pen_printf(&pen, "  %s  %" PRIu64 " samples%s", hl_image_info(self->subject.image)->short_name,
		      self->listing->self->samples, self->screen.focus->thread ? " in all threads" : "");
}

/* The source line that the selection came from. */
static void draw_detail(const struct code_screen *self, struct hl_canvas *canvas)
{
	struct hl_pen pen = hl_screen_detail_pen(canvas);
	if (!self->code.lines.count)
		return;
	const struct hl_listing_row *row = hl_code_row(&self->code, self->code.scroll.selected);
	while (row > self->listing->rows.items && row->kind >= HL_LISTING_LABEL)
		row--;
	if (row->kind != HL_LISTING_SOURCE)
		return;
	hl_pen_printf(&pen, "%s:%" PRIu32 "  ", hl_base_name(row->file->path), row->line);
	if (row->file->is_newer || !row->file->was_found)
		hl_pen_styled(&pen, HL_STYLE_SOURCE,
			      row->file->is_newer ? "newer than the binary: " : "not found: ");
	hl_pen_styled(&pen, HL_STYLE_FAINT, row->file->path);
}

static struct hl_error *draw(struct hl_screen *screen, struct hl_canvas *canvas)
{
	struct code_screen *self = (struct code_screen *)screen;
	struct hl_scroll *scroll = &self->code.scroll;
	hl_scroll_fit(scroll, self->code.lines.count, hl_screen_height(canvas, 2));
	draw_heading(self, canvas);
	for (size_t line = scroll->top; line < hl_scroll_bottom(scroll); line++)
		draw_line(
			self, line,
			hl_pen_on_row(canvas, HL_SCREEN_TOP + 1 + (int)(line - scroll->top), HL_STYLE_PLAIN));
	draw_detail(self, canvas);
	return NULL;
}

static struct hl_error *follow(struct code_screen *self)
{
	const struct hl_instruction *instruction =
		hl_code_instruction(&self->code, self->code.scroll.selected);
	if (!instruction || (instruction->flow != HL_FLOW_JUMP && instruction->flow != HL_FLOW_CALL))
		return hl_error_new(HL_USAGE, "this is not a jump or a call");
	const struct hl_branch_destination *target = &instruction->target;
	if (target->kind == HL_DESTINATION_INSIDE)
		return hl_code_follow(&self->code);
	if (target->kind != HL_DESTINATION_OUTSIDE || !target->function.image)
		return hl_error_new(HL_NOT_FOUND, "no function is known at the target");
	return hl_open_code(self->screen.browser, &target->function,
			    instruction->flow == HL_FLOW_JUMP ? &target->address : NULL);
}

static struct hl_error *find(struct code_screen *self, size_t start, bool backwards)
{
	if (*self->screen.search && !hl_code_search(&self->code, self->screen.search, start, backwards))
		return hl_error_new(HL_NOT_FOUND, "no line holds '%s'", self->screen.search);
	return NULL;
}

static struct hl_error *searched(struct hl_screen *screen)
{
	struct code_screen *self = (struct code_screen *)screen;
	return find(self, self->code.scroll.selected, false);
}

static struct hl_error *press(struct hl_screen *screen, int key)
{
	struct code_screen *self = (struct code_screen *)screen;
	struct hl_code_view *code = &self->code;
	switch (key) {
	case HL_KEY_ENTER:
	case HL_KEY_RIGHT:
	case 'l':
		return follow(self);
	case HL_KEY_ESCAPE:
	case HL_KEY_LEFT:
	case 'h':
		screen->is_closed = !hl_code_go_back(code);
		break;
	case 'H':
		hl_code_select_hottest(code);
		break;
	case HL_KEY_TAB:
	case HL_KEY_BACK_TAB:
		hl_code_select_next_hot(code, key == HL_KEY_BACK_TAB);
		break;
	case 's':
		return hl_code_toggle_source(code);
	case 'o':
		self->shows_offsets = !self->shows_offsets;
		break;
	case 't':
		self->unit = (self->unit + 1) % UNIT_COUNT;
		break;
	case 'e':
		return hl_press_common_key(screen->browser, HL_KEY_TAB, NULL, NULL);
	case 'n':
		return find(self, code->scroll.selected + 1, false);
	case 'N':
		return find(self, code->scroll.selected + code->lines.count - 1, true);
	default:
		hl_scroll_key(&code->scroll, key);
	}
	return NULL;
}

static void deinit(struct hl_screen *screen)
{
	struct code_screen *self = (struct code_screen *)screen;
	hl_code_deinit(&self->code);
	hl_listing_destroy(self->listing);
	hl_arena_deinit(&self->arena);
}

static const struct hl_screen_kind kind = {
	.hints = "Tab\tnext hottest\nEnter\tfollow\nEsc\tback\ns\tsource\n/\tsearch\nt\tunits\no\toffsets\n",
	.help = "H\tgo to the hottest instruction\n"
		"Tab Shift-Tab\tgo to the next hottest, or back\n"
		"Enter Right l\tfollow the jump or the call\n"
		"Esc Left h\tcome back\n"
		"s\tshow or hide the source\n"
		"o\tshow offsets or addresses\n"
		"t\tshow shares, samples or periods\n"
		"e\tgo to the next event\n"
		"/ n N\tsearch; go to the next or the previous match\n",
	.reload = reload,
	.draw = draw,
	.press = press,
	.searched = searched,
	.deinit = deinit,
	.size = sizeof(struct code_screen),
};

struct hl_error *hl_open_code(struct hl_browser *browser, const struct hl_subject *subject,
			      const struct hl_elf_vaddr *address)
{
	struct hl_screen *screen;
	HL_TRY(hl_screen_open(browser, &kind, &screen));
	struct code_screen *self = (struct code_screen *)screen;
	self->subject = *subject;
	self->unit = browser->options.shows_samples ? SAMPLES : PERCENT;
	self->code.hides_source = browser->options.hides_source;
	self->has_start = address;
	if (address)
		self->start = *address;
	HL_TRY_ALLOC(self->subject.name = hl_arena_strdup(&self->arena, subject->name));
	if (subject->inlined)
		HL_TRY_ALLOC(self->subject.inlined = hl_arena_strdup(&self->arena, subject->inlined));
	return NULL;
}
