/* A grid of characters that screens draw on. It knows no terminal, so tests can read it. */
#pragma once

#include <wchar.h>

#include "base/out.h"
#include "base/vec.h"

enum { HL_FLAME_COLOURS = 12 };

enum hl_style {
	HL_STYLE_PLAIN,
	HL_STYLE_FAINT,
	HL_STYLE_STRONG,
	HL_STYLE_TITLE,
	HL_STYLE_SELECTED,
	HL_STYLE_ACCENT, /* keys, labels, jumps */
	HL_STYLE_HOT,
	HL_STYLE_WARM,
	HL_STYLE_SOURCE,
	HL_STYLE_MATCH,
	HL_STYLE_FLAME_CHOSEN,
	HL_STYLE_FLAME_FAINT,
	HL_STYLE_FLAME, /* the first of HL_FLAME_COLOURS: two shades of each hue */
	HL_STYLE_COUNT = HL_STYLE_FLAME + HL_FLAME_COLOURS,
};

struct hl_cell {
	wchar_t character; /* 0 for the right half of a wide one */
	enum hl_style style;
};

/* Zero-initialised is empty. */
struct hl_canvas {
	int width, height;
	bool is_unicode; /* the locale is UTF-8; if not, only ASCII is drawn */
	HL_VEC(struct hl_cell) cells;
};

/* Makes it blank. False if memory runs out. */
bool hl_canvas_reset(struct hl_canvas *canvas, int width, int height) HL_MUST_USE;
void hl_canvas_deinit(struct hl_canvas *canvas);

/* Writes from left to right in part of one row. What falls outside that, or the canvas, is dropped. */
struct hl_pen {
	struct hl_canvas *canvas;
	int x, y, end;
	enum hl_style style;
};

static inline struct hl_pen hl_pen_on_row(struct hl_canvas *canvas, int y, enum hl_style style)
{
	return (struct hl_pen){ canvas, 0, y, canvas->width, style };
}

/* A pen for the next `width` cells, which `pen` steps over. */
struct hl_pen hl_pen_take(struct hl_pen *pen, int width, enum hl_style style);
/* The same for the last `width` cells, which `pen` gives up. */
struct hl_pen hl_pen_take_last(struct hl_pen *pen, int width, enum hl_style style);

/* Any bytes: those that cannot be shown become \xNN. Text that is cut short ends in an ellipsis. */
void hl_pen_text(struct hl_pen *pen, const char *text);
void hl_pen_styled(struct hl_pen *pen, enum hl_style style, const char *text);
void hl_pen_printf(struct hl_pen *pen, const char *format, ...) HL_PRINTF(2, 3);
void hl_pen_glyph(struct hl_pen *pen, wchar_t unicode, char ascii);
/* Fills the rest with spaces. */
void hl_pen_fill(struct hl_pen *pen);
/* Gives the rest the pen's style, and keeps its characters. */
void hl_pen_restyle(struct hl_pen *pen);

/* How many cells hl_pen_text() needs. */
int hl_canvas_measure(const struct hl_canvas *canvas, const char *text);
/* How many bytes of `text` fit in `width` cells. */
size_t hl_canvas_fit(const struct hl_canvas *canvas, const char *text, int width);

static inline enum hl_style hl_heat_style(double percent)
{
	return percent >= 5 ? HL_STYLE_HOT : percent >= 0.5 ? HL_STYLE_WARM : HL_STYLE_PLAIN;
}
