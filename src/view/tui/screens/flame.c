/* The flame graph. It hangs from its root, so that it scrolls as text does. */
#include <inttypes.h>

#include "view/tui/model/flame.h"
#include "view/tui/model/scroll.h"
#include "view/tui/screen.h"
#include "view/tui/short_name.h"

struct flame_screen {
	struct hl_screen screen;
	const struct hl_table *table;
	struct hl_flame flame;
	bool is_inverted;
	struct hl_flame_matches matches;
	size_t next_match;
	struct hl_scroll scroll; /* over depths */
	struct hl_out text;
};

static struct hl_error *searched(struct hl_screen *screen)
{
	struct flame_screen *self = (struct flame_screen *)screen;
	return hl_flame_search(&self->flame, screen->search, &self->matches);
}

static struct hl_error *reload(struct hl_screen *screen)
{
	struct flame_screen *self = (struct flame_screen *)screen;
	HL_TRY(hl_focus_table(screen->focus, &self->table));
	if (!self->table || !self->table->options.trees)
		return hl_error_new(HL_NOT_FOUND, "a flame graph needs samples with call stacks");
	HL_TRY(hl_flame_load(&self->flame, self->table, self->is_inverted));
	return searched(screen);
}

/* It lasts until the next use of `text`. */
static const char *name_of(struct flame_screen *self, const struct hl_call_node *node)
{
	if (!node->place)
		return self->is_inverted ? "all, by where it was sampled" : "all";
	self->text.size = 0;
	hl_call_write(self->table, node->place, &self->text);
	return hl_out_string(&self->text) ? self->text.data : "";
}

/* A library has a hue of its own, and neighbours differ in shade. */
static enum hl_style style_of(const struct flame_screen *self, size_t box)
{
	const struct hl_call_node *node = hl_flame_node(&self->flame, box);
	if (box == self->flame.selected)
		return HL_STYLE_FLAME_CHOSEN;
	if (hl_flame_matches(node, self->screen.search))
		return HL_STYLE_MATCH;
	if (!node->place || !hl_focus_includes(self->screen.focus, NULL, node->place->function))
		return HL_STYLE_FLAME_FAINT;
	const struct hl_function *function = node->place->function;
	enum { KERNEL_HUE, USER_HUES = HL_FLAME_COLOURS / 2 - 1 };
	uint32_t hue = KERNEL_HUE;
	if (function->cpu_mode != PERF_RECORD_MISC_KERNEL)
		hue = 1 + (function->image ? hl_image_info(function->image)->index : 0) % USER_HUES;
	return (enum hl_style)(HL_STYLE_FLAME + 2 * hue + box % 2);
}

static void draw_box(struct flame_screen *self, size_t index, struct hl_canvas *canvas)
{
	const struct hl_flame_box *box = &self->flame.boxes.items[index];
	size_t row = box->depth - self->scroll.top;
	struct hl_pen pen = { canvas, box->x, HL_SCREEN_TOP + (int)row, box->x + box->width,
			      style_of(self, index) };
	hl_pen_glyph(&pen, L'▏', '|');
	if (box->width > 2)
		hl_pen_function_name(&pen, name_of(self, hl_flame_node(&self->flame, index)));
	hl_pen_fill(&pen);

	pen = (struct hl_pen){ canvas, box->x + box->narrow_start, pen.y + 1, box->x + box->narrow_end,
			       HL_STYLE_FAINT };
	while (row + 1 < self->scroll.height && pen.x < pen.end)
		hl_pen_glyph(&pen, L'·', '.');
}

static void draw_detail(struct flame_screen *self, struct hl_canvas *canvas)
{
	const struct hl_call_node *node = hl_flame_node(&self->flame, self->flame.selected);
	uint64_t whole = self->table->totals->period;
	struct hl_pen pen = hl_screen_detail_pen(canvas);
	pen.style = HL_STYLE_ACCENT;
	if (*self->screen.search)
		hl_pen_printf(&pen, "%.2f%% match '%s'  ", hl_percent(self->matches.period, whole),
			      self->screen.search);
	pen.style = HL_STYLE_STRONG;
	hl_pen_printf(&pen, "%.2f%%  ", hl_percent(node->total.period, whole));
	pen.style = HL_STYLE_PLAIN;
	hl_pen_function_name(&pen, name_of(self, node));
	pen.style = HL_STYLE_FAINT;
	if (node->place)
		hl_pen_printf(&pen, "  %s", node->place->function->dso);
	hl_pen_printf(&pen, "  %" PRIu64 " samples", node->total.samples);
}

static struct hl_error *draw(struct hl_screen *screen, struct hl_canvas *canvas)
{
	struct flame_screen *self = (struct flame_screen *)screen;
	struct hl_flame *flame = &self->flame;
	HL_TRY(hl_flame_fit(flame, canvas->width));
	hl_scroll_fit(&self->scroll, (size_t)hl_vec_last(&flame->boxes).depth + 1,
		      hl_screen_height(canvas, 1));
	/* What a call leads to matters more than where it came from, so the selection stays high. */
	size_t depth = flame->boxes.items[flame->selected].depth;
	self->scroll.top = depth - HL_MIN(depth, self->scroll.height / 3);
	hl_scroll_jump(&self->scroll, depth);

	for (size_t i = 0; i < flame->boxes.count; i++) {
		const struct hl_flame_box *box = &flame->boxes.items[i];
		if (box->depth >= self->scroll.top && box->depth - self->scroll.top < self->scroll.height)
			draw_box(self, i, canvas);
	}
	draw_detail(self, canvas);
	return NULL;
}

static struct hl_error *step_back(struct flame_screen *self)
{
	if (self->flame.zoomed)
		return hl_flame_zoom(&self->flame, 0);
	if (*self->screen.search)
		return hl_screen_end_search(&self->screen);
	self->screen.is_closed = true;
	return NULL;
}

static struct hl_error *move_by(struct hl_flame *flame, enum hl_flame_move move, size_t steps)
{
	while (steps--)
		HL_TRY(hl_flame_move(flame, move));
	return NULL;
}

/* Up and down are the keys of any list, over depths. */
static struct hl_error *follow_scroll(struct flame_screen *self)
{
	size_t from = self->flame.boxes.items[self->flame.selected].depth;
	size_t to = self->scroll.selected;
	if (!to)
		return hl_flame_select(&self->flame, 0);
	return to < from ? move_by(&self->flame, HL_FLAME_TO_PARENT, from - to)
			 : move_by(&self->flame, HL_FLAME_TO_CHILD, to - from);
}

static struct hl_error *press(struct hl_screen *screen, int key)
{
	struct flame_screen *self = (struct flame_screen *)screen;
	struct hl_flame *flame = &self->flame;
	const struct hl_call_node *node = hl_flame_node(flame, flame->selected);
	const struct hl_function *function = node->place ? node->place->function : NULL;
	if (hl_scroll_key(&self->scroll, key))
		return follow_scroll(self);
	switch (key) {
	case HL_KEY_LEFT:
	case 'h':
		return hl_flame_move(flame, HL_FLAME_LEFT);
	case HL_KEY_RIGHT:
	case 'l':
		return hl_flame_move(flame, HL_FLAME_RIGHT);
	case HL_KEY_ENTER:
		return hl_flame_zoom(flame, flame->boxes.items[flame->selected].node);
	case HL_KEY_ESCAPE:
		return step_back(self);
	case 'F':
		screen->is_closed = true;
		return NULL;
	case 'c':
		self->is_inverted = !self->is_inverted;
		HL_TRY(hl_flame_zoom(flame, 0));
		HL_TRY(hl_flame_select(flame, 0));
		return reload(screen);
	case 'n':
		if (!self->matches.nodes.count)
			return hl_error_new(HL_NOT_FOUND, "nothing matches; / searches");
		return hl_flame_select(
			flame, self->matches.nodes.items[self->next_match++ % self->matches.nodes.count]);
	case 't':
		return hl_open_threads(screen->browser);
	default:
		return hl_press_common_key(screen->browser, key, function, function ? function->dso : NULL);
	}
}

static void deinit(struct hl_screen *screen)
{
	struct flame_screen *self = (struct flame_screen *)screen;
	hl_flame_deinit(&self->flame);
	hl_vec_deinit(&self->matches.nodes);
	hl_out_deinit(&self->text);
}

static const struct hl_screen_kind kind = {
	.hints = "Enter\tzoom\nEsc\tback\na\tannotate\nc\tinvert\n/\tsearch\nn\tnext match\nF\ttable\n",
	.help = "Left Right h l\tmove along the row\n"
		"Enter\tzoom to the call\n"
		"Esc\tundo the zoom or the search, or go back\n"
		"c\tinvert the graph: start from the sampled functions\n"
		"/\tmark the calls whose names hold a text\n"
		"n\tgo to the next of them, heaviest first\n"
		"F\tshow the table\n" HL_COMMON_KEYS_HELP,
	.reload = reload,
	.draw = draw,
	.press = press,
	.searched = searched,
	.deinit = deinit,
	.size = sizeof(struct flame_screen),
};

struct hl_error *hl_open_flame(struct hl_browser *browser)
{
	struct hl_screen *screen;
	return hl_screen_open(browser, &kind, &screen);
}
