/* The list from which to choose a thread. Its first line stands for all of them. */
#include <inttypes.h>

#include "view/tui/model/scroll.h"
#include "view/tui/screen.h"

struct threads_screen {
	struct hl_screen screen;
	struct hl_table *table;
	struct hl_scroll scroll;
};

static struct hl_error *reload(struct hl_screen *screen)
{
	struct threads_screen *self = (struct threads_screen *)screen;
	hl_table_destroy(HL_TAKE(self->table));
	if (!hl_focus_section(screen->focus))
		return hl_error_new(HL_NOT_FOUND, "there are no samples");
	HL_TRY(hl_focus_threads(screen->focus, NULL, &self->table));
	hl_scroll_recount(&self->scroll, self->table->rows.count + 1);
	return NULL;
}

static struct hl_error *draw(struct hl_screen *screen, struct hl_canvas *canvas)
{
	struct threads_screen *self = (struct threads_screen *)screen;
	struct hl_pen pen = hl_pen_on_row(canvas, HL_SCREEN_TOP, HL_STYLE_STRONG);
	hl_pen_printf(&pen, "%8s %8s  %s", "Share", "Tid", "Thread");
	hl_scroll_fit(&self->scroll, self->scroll.count, hl_screen_height(canvas, 1));
	for (size_t line = self->scroll.top; line < hl_scroll_bottom(&self->scroll); line++) {
		pen = hl_pen_on_row(canvas, pen.y + 1,
				    line == self->scroll.selected ? HL_STYLE_SELECTED : HL_STYLE_PLAIN);
		const struct hl_row *row = line ? self->table->rows.items[line - 1] : NULL;
		if (row)
			hl_pen_printf(&pen, "%7.2f%% %8" PRId32 "  %s",
				      hl_percent(row->costs->self.period, self->table->totals->period),
				      (int32_t)row->key.context.tid,
				      row->key.context.thread_name ? row->key.context.thread_name : "");
		else
			hl_pen_printf(&pen, "%8s %8s  all threads", "", "");
		hl_pen_fill(&pen);
	}
	return NULL;
}

static struct hl_error *press(struct hl_screen *screen, int key)
{
	struct threads_screen *self = (struct threads_screen *)screen;
	size_t line = self->scroll.selected;
	screen->is_closed = !hl_scroll_key(&self->scroll, key);
	if (key != HL_KEY_ENTER)
		return NULL;
	return hl_focus_zoom_thread(screen->focus,
				    line ? &self->table->rows.items[line - 1]->key.context : NULL);
}

static void deinit(struct hl_screen *screen)
{
	hl_table_destroy(((struct threads_screen *)screen)->table);
}

static const struct hl_screen_kind kind = {
	.hints = "Enter\tzoom to the thread\nEsc\tback\n",
	.reload = reload,
	.draw = draw,
	.press = press,
	.deinit = deinit,
	.size = sizeof(struct threads_screen),
};

struct hl_error *hl_open_threads(struct hl_browser *browser)
{
	struct hl_screen *screen;
	return hl_screen_open(browser, &kind, &screen);
}
