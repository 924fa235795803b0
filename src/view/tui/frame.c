#include <inttypes.h>

#include "view/tui/screen.h"

static void draw_title(const struct hl_browser *browser, struct hl_canvas *canvas)
{
	const struct hl_focus *focus = &browser->focus;
	const struct hl_section *section = hl_focus_section(focus);
	struct hl_pen pen = hl_pen_on_row(canvas, 0, HL_STYLE_TITLE);
	HL_AUTO_OUT struct hl_out state = { 0 };
	if (focus->thread)
		hl_out_printf(&state, "  thread %" PRId32 " %s", (int32_t)focus->tid, focus->thread);
	if (focus->dso || focus->only_kernel)
		hl_out_printf(&state, "  in %s", focus->dso ? focus->dso : "the kernel");
	if (browser->options.is_live)
		hl_out_str(&state, browser->wishes.pause ? "  PAUSED" : "  live");
	hl_out_char(&state, ' ');
	if (hl_out_string(&state)) {
		struct hl_pen right =
			hl_pen_take_last(&pen, hl_canvas_measure(canvas, state.data), HL_STYLE_TITLE);
		hl_pen_text(&right, state.data);
	}

	hl_pen_text(&pen, " hotline  ");
	if (section) {
		hl_pen_printf(&pen, "%" PRIu64 " samples of %s",
			      hl_section_total(section, focus->profile, 0).samples, section->name);
		if (focus->sections->list.count > 1)
			hl_pen_printf(&pen, " (%zu/%zu, Tab)", focus->section + 1,
				      focus->sections->list.count);
		hl_pen_text(&pen, "  ");
	}
	hl_pen_text(&pen, browser->options.title);
	hl_pen_fill(&pen);
}

static void draw_trust(const struct hl_browser *browser, struct hl_canvas *canvas)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	struct hl_pen pen = hl_pen_on_row(canvas, 1, HL_STYLE_FAINT);
	struct hl_pen hint = hl_pen_take_last(&pen, sizeof " x why " - 1, HL_STYLE_FAINT);
	hl_out_char(&text, ' ');
	hl_trust_describe(&browser->trust, &text);
	if (hl_out_string(&text))
		hl_pen_text(&pen, text.data);
	hl_pen_styled(&hint, HL_STYLE_ACCENT, " x");
	hl_pen_text(&hint, " why");
}

/* As many as fit, but always the way to the rest. */
static void draw_hints(struct hl_pen *pen, const struct hl_screen_kind *kind)
{
	if (kind->help) {
		struct hl_pen help = hl_pen_take_last(pen, sizeof "? help " - 1, HL_STYLE_FAINT);
		hl_pen_styled(&help, HL_STYLE_ACCENT, "?");
		hl_pen_text(&help, " help");
	}
	for (const char *hint = kind->hints; *hint; hint = strchr(hint, '\n') + 1) {
		int size = (int)strcspn(hint, "\n");
		int key_size = (int)strcspn(hint, "\t");
		if (size + 2 > pen->end - pen->x)
			break;
		pen->style = HL_STYLE_ACCENT;
		hl_pen_printf(pen, "%.*s", key_size, hint);
		pen->style = HL_STYLE_FAINT;
		hl_pen_printf(pen, " %.*s  ", size - key_size - 1, hint + key_size + 1);
	}
}

static void draw_foot(const struct hl_browser *browser, const struct hl_screen *screen,
		      struct hl_canvas *canvas)
{
	struct hl_pen pen = hl_pen_on_row(canvas, canvas->height - 1, HL_STYLE_PLAIN);
	hl_pen_fill(&pen);
	pen.x = 1;
	if (!browser->is_prompting) {
		draw_hints(&pen, screen->kind);
		return;
	}
	hl_pen_styled(&pen, HL_STYLE_ACCENT, "/");
	hl_pen_text(&pen, screen->search);
	hl_pen_styled(&pen, HL_STYLE_SELECTED, " ");
}

/* Over the screen's own last row. */
static void draw_message(struct hl_browser *browser, struct hl_canvas *canvas)
{
	struct hl_pen pen = hl_screen_detail_pen(canvas);
	pthread_mutex_lock(&browser->message_lock);
	if (browser->message && *browser->message) {
		hl_pen_styled(&pen, HL_STYLE_SOURCE, browser->message);
		hl_pen_fill(&pen);
	}
	pthread_mutex_unlock(&browser->message_lock);
}

void hl_frame_draw(struct hl_browser *browser, const struct hl_screen *screen, struct hl_canvas *canvas)
{
	draw_title(browser, canvas);
	if (browser->trust.samples)
		draw_trust(browser, canvas);
	draw_message(browser, canvas);
	draw_foot(browser, screen, canvas);
}
