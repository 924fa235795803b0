/* The table: a row for each function, with its callers or callees unfolding under it. */
#include <inttypes.h>
#include <math.h>

#include "view/tui/model/outline.h"
#include "view/tui/screen.h"
#include "view/tui/short_name.h"

enum {
	SHARE_WIDTH = 8,
	SAMPLES_WIDTH = 9,
	BAR_WIDTH = 6,
	INDENT_WIDTH = 2,
	GAP = 2,
	MIN_NAME_WIDTH = 28, /* other columns give way to this */
};

struct table_screen {
	struct hl_screen screen;
	struct hl_outline outline;
	bool shows_samples;
	const char *arranged_dso; /* the zoom that the outline was last arranged for */
	bool arranged_for_kernel;
	struct hl_out text;
};

static struct hl_error *arrange(struct hl_screen *screen)
{
	struct table_screen *self = (struct table_screen *)screen;
	self->arranged_dso = screen->focus->dso;
	self->arranged_for_kernel = screen->focus->only_kernel;
	return hl_outline_arrange(&self->outline, screen->focus);
}

static struct hl_error *reload(struct hl_screen *screen)
{
	return hl_outline_load(&((struct table_screen *)screen)->outline, screen->focus);
}

/* Takes the next of the other keys' columns from the right of `pen`; it is empty if there is no room. */
static struct hl_pen take_column(struct hl_pen *pen, const struct hl_outline_column *column,
				 enum hl_style style)
{
	size_t wanted = HL_MAX(column->width, strlen(hl_sort_key_heading(column->key)));
	int most = pen->canvas->width / (column->key == HL_SORT_SYMBOL_TO ? 3 : 5) + 1;
	int width = (int)HL_MIN(wanted, (size_t)most) + GAP;
	struct hl_pen part =
		hl_pen_take_last(pen, pen->end - pen->x - width >= MIN_NAME_WIDTH ? width : 0, style);
	part.x = HL_MIN(part.x + GAP, part.end);
	return part;
}

static void draw_sort_heading(struct hl_pen pen, const char *heading, bool is_sorted_by)
{
	pen.x = HL_MAX(pen.x, pen.end - (int)strlen(heading) - is_sorted_by);
	if (is_sorted_by)
		hl_pen_glyph(&pen, L'▾', '*');
	hl_pen_text(&pen, heading);
}

static void draw_headings(const struct table_screen *self, struct hl_canvas *canvas)
{
	const struct hl_outline *outline = &self->outline;
	bool has_trees = outline->table->options.trees;
	struct hl_pen pen = hl_pen_on_row(canvas, HL_SCREEN_TOP, HL_STYLE_STRONG);
	if (has_trees)
		draw_sort_heading(hl_pen_take(&pen, SHARE_WIDTH, pen.style), "Total",
				  outline->order == HL_ORDER_TOTAL);
	draw_sort_heading(hl_pen_take(&pen, SHARE_WIDTH, pen.style), "Self", outline->order == HL_ORDER_SELF);
	if (self->shows_samples)
		draw_sort_heading(hl_pen_take(&pen, SAMPLES_WIDTH, pen.style), "Samples", false);
	hl_pen_take(&pen, 1 + BAR_WIDTH + 1, pen.style);
	hl_vec_foreach (column, &outline->columns) {
		struct hl_pen part = take_column(&pen, column, pen.style);
		hl_pen_text(&part, hl_sort_key_heading(column->key));
	}
	hl_pen_text(&pen, " ");
	hl_pen_glyph(&pen, outline->order == HL_ORDER_NAME ? L'▾' : L' ',
		     outline->order == HL_ORDER_NAME ? '*' : ' ');
	hl_pen_text(&pen, hl_sort_key_heading(outline->main_key));
	if (has_trees)
		hl_pen_styled(&pen, HL_STYLE_FAINT,
			      outline->shows_callees ? " and what it calls" : " and its callers");
}

static void draw_share(struct hl_pen *pen, double percent, enum hl_style style)
{
	struct hl_pen part = hl_pen_take(pen, SHARE_WIDTH, style);
	hl_pen_printf(&part, "%*.2f%%", SHARE_WIDTH - 1, percent);
}

static void draw_bar(struct hl_pen pen, double share)
{
	long eighths = lround(HL_MIN(share, 1) * BAR_WIDTH * 8);
	for (; eighths > 0; eighths -= 8)
		hl_pen_glyph(&pen, L" ▏▎▍▌▋▊▉█"[HL_MIN(eighths, 8)], eighths >= 4 ? '#' : '.');
}

static void draw_costs(const struct table_screen *self, const struct hl_outline_line *line,
		       struct hl_pen *pen)
{
	const struct hl_outline *outline = &self->outline;
	const struct hl_cost *cost = line->row->row->costs;
	uint64_t whole = outline->table->totals->period;
	double total = hl_percent(line->node ? line->node->total.period : cost->total.period, whole);
	double own = hl_percent(cost->self.period, whole);
	if (outline->table->options.trees)
		draw_share(pen, total, line->node ? HL_STYLE_FAINT : HL_STYLE_PLAIN);
	if (line->node)
		hl_pen_take(pen, SHARE_WIDTH, pen->style);
	else
		draw_share(pen, own, cost->self.samples ? hl_heat_style(own) : HL_STYLE_FAINT);
	if (self->shows_samples)
		hl_pen_printf(pen, "%*" PRIu64, SAMPLES_WIDTH,
			      line->node ? line->node->total.samples : cost->self.samples);

	/* A row's bar compares it with the others; a call's bar is its share of its row. */
	hl_pen_text(pen, " ");
	if (line->node)
		draw_bar(hl_pen_take(pen, BAR_WIDTH, HL_STYLE_FAINT),
			 hl_percent(line->node->total.period, cost->total.period) / 100);
	else
		draw_bar(hl_pen_take(pen, BAR_WIDTH, HL_STYLE_ACCENT),
			 (outline->order == HL_ORDER_TOTAL
				  ? total
				  : hl_percent(cost->self.period, outline->most_self)) /
				 100);
	hl_pen_text(pen, " ");
}

/* It lasts until the next use of `text`. */
static const char *name_of(struct table_screen *self, const struct hl_outline_line *line)
{
	if (!line->node)
		return line->row->name;
	self->text.size = 0;
	hl_call_write(self->outline.table, line->node->place, &self->text);
	return hl_out_string(&self->text) ? self->text.data : "";
}

static const char *cell_of(struct table_screen *self, const struct hl_outline_line *line,
			   enum hl_sort_key key)
{
	if (line->node)
		return key == HL_SORT_DSO ? hl_outline_dso(line) : "";
	self->text.size = 0;
	hl_row_key_write(&line->row->row->key, key, &self->text);
	return hl_out_string(&self->text) ? self->text.data : "";
}

static void draw_name(struct table_screen *self, const struct hl_outline_line *line, struct hl_pen *pen)
{
	/* Deep in a tree, all lines move left together, so that the selected one stays readable. */
	int room = HL_MAX(pen->end - pen->x - MIN_NAME_WIDTH, pen->canvas->width / 8) / INDENT_WIDTH;
	long shift = HL_MAX((long)hl_outline_selected(&self->outline)->indent - room, 0);
	long indent = HL_MIN(HL_MAX((long)line->indent - shift, 0), room + 2);
	hl_pen_take(pen, (int)indent * INDENT_WIDTH, pen->style);

	if (line->fold == HL_FOLD_CLOSED)
		hl_pen_glyph(pen, L'▸', '+');
	else if (line->fold == HL_FOLD_OPEN && !line->continues)
		hl_pen_glyph(pen, L'▾', '-');
	else
		hl_pen_text(pen, " ");
	hl_pen_text(pen, " ");
	hl_pen_function_name(pen, name_of(self, line));
}

static void draw_line(struct table_screen *self, size_t index, struct hl_pen pen)
{
	const struct hl_outline_line *line = &self->outline.lines.items[index];
	draw_costs(self, line, &pen);
	struct hl_pen highlight = pen;
	hl_vec_foreach (column, &self->outline.columns) {
		struct hl_pen part = take_column(&pen, column, HL_STYLE_FAINT);
		hl_pen_text(&part, cell_of(self, line, column->key));
	}
	pen.style = !line->node && line->fold == HL_FOLD_OPEN ? HL_STYLE_STRONG : HL_STYLE_PLAIN;
	draw_name(self, line, &pen);
	highlight.style = HL_STYLE_SELECTED;
	if (index == self->outline.scroll.selected)
		hl_pen_restyle(&highlight);
}

static void draw_detail(struct table_screen *self, struct hl_canvas *canvas)
{
	const struct hl_outline *outline = &self->outline;
	struct hl_pen pen = hl_screen_detail_pen(canvas);
	if (outline->shown_rows < outline->table->rows.count) {
		pen.style = HL_STYLE_ACCENT;
		hl_pen_printf(&pen, "%zu of %zu rows", outline->shown_rows, outline->table->rows.count);
		if (*self->screen.search)
			hl_pen_printf(&pen, " match '%s'", self->screen.search);
		hl_pen_printf(&pen, ", %.2f%% self  ",
			      hl_percent(outline->shown_self.period, outline->table->totals->period));
	}
	if (outline->lines.count)
		hl_pen_styled(&pen, HL_STYLE_PLAIN, name_of(self, hl_outline_selected(outline)));
}

static struct hl_error *draw(struct hl_screen *screen, struct hl_canvas *canvas)
{
	struct table_screen *self = (struct table_screen *)screen;
	struct hl_scroll *scroll = &self->outline.scroll;
	if (!self->outline.table) {
		struct hl_pen pen = hl_pen_on_row(canvas, HL_SCREEN_TOP + 1, HL_STYLE_PLAIN);
		hl_pen_text(&pen, screen->browser->options.is_live ? " Waiting for samples..."
								   : " There are no samples.");
		return NULL;
	}
	if (self->arranged_dso != screen->focus->dso ||
	    self->arranged_for_kernel != screen->focus->only_kernel)
		HL_TRY(arrange(screen));
	HL_TRY(hl_outline_reveal(&self->outline, hl_screen_height(canvas, 2)));
	draw_headings(self, canvas);
	for (size_t index = scroll->top; index < hl_scroll_bottom(scroll); index++)
		draw_line(self, index,
			  hl_pen_on_row(canvas, HL_SCREEN_TOP + 1 + (int)(index - scroll->top),
					HL_STYLE_PLAIN));
	draw_detail(self, canvas);
	return NULL;
}

static struct hl_error *sort_by_next(struct table_screen *self)
{
	struct hl_outline *outline = &self->outline;
	outline->order = (outline->order + 1) % HL_ORDER_COUNT;
	if (outline->order == HL_ORDER_TOTAL && !outline->table->options.trees)
		outline->order++;
	outline->scroll.selected = 0;
	return arrange(&self->screen);
}

/* The keys that need a selected line. */
static struct hl_error *press_on_line(struct table_screen *self, const struct hl_outline_line *line, int key)
{
	struct hl_outline *outline = &self->outline;
	struct hl_focus *focus = self->screen.focus;
	enum hl_fold opposite = line->fold == HL_FOLD_OPEN ? HL_FOLD_CLOSED : HL_FOLD_OPEN;
	switch (key) {
	case HL_KEY_ENTER:
		if (!outline->table->options.trees)
			return hl_press_common_key(self->screen.browser, 'a', hl_outline_function(line),
						   NULL);
		return hl_outline_fold(outline, opposite, false);
	case '+':
	case 'e':
		return hl_outline_fold(outline, opposite, key == 'e');
	case HL_KEY_RIGHT:
	case 'l':
		if (line->fold == HL_FOLD_CLOSED)
			return hl_outline_fold(outline, HL_FOLD_OPEN, false);
		hl_scroll_key(&outline->scroll, line->fold == HL_FOLD_OPEN ? HL_KEY_DOWN : HL_KEY_NONE);
		return NULL;
	case HL_KEY_LEFT:
	case 'h':
		if (line->fold == HL_FOLD_OPEN && !line->continues)
			return hl_outline_fold(outline, HL_FOLD_CLOSED, false);
		if (!hl_outline_select_parent(outline))
			hl_focus_zoom_out(focus);
		return NULL;
	case 't':
		return focus->thread ? hl_focus_zoom_thread(focus, NULL)
				     : hl_focus_zoom_thread_of(focus, line->row->row);
	default:
		return hl_press_common_key(self->screen.browser, key, hl_outline_function(line),
					   hl_outline_dso(line));
	}
}

static struct hl_error *press(struct hl_screen *screen, int key)
{
	struct table_screen *self = (struct table_screen *)screen;
	struct hl_outline *outline = &self->outline;
	if (!outline->table || hl_scroll_key(&outline->scroll, key))
		return NULL;
	switch (key) {
	case HL_KEY_ESCAPE:
		if (*screen->search)
			return hl_screen_end_search(screen);
		hl_focus_zoom_out(screen->focus);
		return NULL;
	case 'E':
	case 'C':
		return hl_outline_fold_all(outline, key == 'E' ? HL_FOLD_OPEN : HL_FOLD_CLOSED);
	case 'c':
		return hl_outline_turn(outline);
	case 's':
		return sort_by_next(self);
	case 'n':
		self->shows_samples = !self->shows_samples;
		return NULL;
	case 'F':
		return hl_open_flame(screen->browser);
	default:
		if (!outline->lines.count)
			return hl_press_common_key(screen->browser, key, NULL, NULL);
		return press_on_line(self, hl_outline_selected(outline), key);
	}
}

static void deinit(struct hl_screen *screen)
{
	struct table_screen *self = (struct table_screen *)screen;
	hl_outline_deinit(&self->outline);
	hl_out_deinit(&self->text);
}

static const struct hl_screen_kind kind = {
	.hints = "Enter\tunfold\na\tannotate\nF\tflame\nc\tcallers/callees\ns\tsort\n/"
		 "\tsearch\nt\tthread\nd\tlibrary\n"
		 "q\tquit\n",
	.help = "Enter +\tfold or unfold the line; Right and l unfold, Left and h fold\n"
		"e\tfold or unfold all that is under it\n"
		"E C\tunfold or fold every row\n"
		"c\tturn the trees to callers or to callees\n"
		"s\tsort by self, by total or by name\n"
		"n\tshow or hide the numbers of samples\n"
		"F\tshow the flame graph\n"
		"/\tshow only the rows whose names hold a text\n"
		"t\tzoom to the thread in which the row costs most\n" HL_COMMON_KEYS_HELP
		"Esc\tundo the search, or a zoom\n",
	.reload = reload,
	.draw = draw,
	.press = press,
	.searched = arrange,
	.deinit = deinit,
	.size = sizeof(struct table_screen),
};

struct hl_error *hl_open_table(struct hl_browser *browser)
{
	const struct hl_browser_options *options = &browser->options;
	struct hl_screen *screen;
	HL_TRY(hl_screen_open(browser, &kind, &screen));
	struct table_screen *self = (struct table_screen *)screen;
	self->shows_samples = options->shows_samples;
	self->outline = (struct hl_outline){
		.order = options->opens_top_down ? HL_ORDER_TOTAL : HL_ORDER_SELF,
		.filter = screen->search,
		.min_percent = options->min_percent,
		.shows_callees = options->opens_top_down,
		.min_share = options->min_call_percent / 100,
	};
	return NULL;
}
