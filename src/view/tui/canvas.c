#include "view/tui/canvas.h"

#include <limits.h>

enum { ESCAPE_WIDTH = sizeof "\\xNN" - 1 };

bool hl_canvas_reset(struct hl_canvas *canvas, int width, int height)
{
	if (!hl_vec_resize(&canvas->cells, (size_t)width * (size_t)height))
		return false;
	canvas->width = width;
	canvas->height = height;
	hl_vec_foreach (cell, &canvas->cells)
		*cell = (struct hl_cell){ L' ' };
	return true;
}

void hl_canvas_deinit(struct hl_canvas *canvas)
{
	hl_vec_deinit(&canvas->cells);
}

/* The start of a text, as it is drawn. */
struct piece {
	wchar_t character; /* 0 for a byte that must be spelt out */
	int width;
	size_t size;
};

static struct piece first_piece(const struct hl_canvas *canvas, const char *text)
{
	if (*text >= ' ' && *text <= '~')
		return (struct piece){ *text, 1, 1 };
	wchar_t character = 0;
	size_t size = canvas->is_unicode
			      ? mbrtowc(&character, text, strnlen(text, MB_LEN_MAX), &(mbstate_t){ 0 })
			      : 0;
	int width = size && size <= MB_LEN_MAX ? wcwidth(character) : -1;
	return width < 0 ? (struct piece){ 0, ESCAPE_WIDTH, 1 } : (struct piece){ character, width, size };
}

int hl_canvas_measure(const struct hl_canvas *canvas, const char *text)
{
	int width = 0;
	while (*text && width < INT_MAX - ESCAPE_WIDTH) {
		struct piece piece = first_piece(canvas, text);
		width += piece.width;
		text += piece.size;
	}
	return width;
}

size_t hl_canvas_fit(const struct hl_canvas *canvas, const char *text, int width)
{
	size_t size = 0;
	while (text[size]) {
		struct piece piece = first_piece(canvas, text + size);
		width -= piece.width;
		if (width < 0)
			break;
		size += piece.size;
	}
	return size;
}

struct hl_pen hl_pen_take(struct hl_pen *pen, int width, enum hl_style style)
{
	int start = pen->x;
	pen->x = HL_MIN(start + HL_MAX(width, 0), pen->end);
	return (struct hl_pen){ pen->canvas, start, pen->y, pen->x, style };
}

struct hl_pen hl_pen_take_last(struct hl_pen *pen, int width, enum hl_style style)
{
	int end = pen->end;
	pen->end = HL_MAX(end - HL_MAX(width, 0), pen->x);
	return (struct hl_pen){ pen->canvas, pen->end, pen->y, end, style };
}

/* The pen's cell, which it steps over; NULL if there is none. */
static struct hl_cell *next_cell(struct hl_pen *pen)
{
	const struct hl_canvas *canvas = pen->canvas;
	if (pen->x >= pen->end)
		return NULL;
	int x = pen->x++;
	if (x < 0 || x >= canvas->width || pen->y < 0 || pen->y >= canvas->height)
		return NULL;
	return &canvas->cells.items[(size_t)pen->y * (size_t)canvas->width + (size_t)x];
}

static void put(struct hl_pen *pen, wchar_t character)
{
	struct hl_cell *cell = next_cell(pen);
	if (cell)
		*cell = (struct hl_cell){ character, pen->style };
}

void hl_pen_glyph(struct hl_pen *pen, wchar_t unicode, char ascii)
{
	put(pen, pen->canvas->is_unicode ? unicode : (wchar_t)ascii);
}

static void put_piece(struct hl_pen *pen, struct piece piece, unsigned char first_byte)
{
	if (!piece.character) {
		put(pen, L'\\');
		put(pen, L'x');
		put(pen, L"0123456789abcdef"[first_byte >> 4]);
		put(pen, L"0123456789abcdef"[first_byte & 0xf]);
		return;
	}
	for (int i = 0; i < piece.width; i++)
		put(pen, i ? 0 : piece.character);
}

void hl_pen_text(struct hl_pen *pen, const char *text)
{
	size_t size = hl_canvas_fit(pen->canvas, text, pen->end - pen->x);
	bool is_cut = text[size];
	if (is_cut)
		size = hl_canvas_fit(pen->canvas, text, pen->end - pen->x - 1);
	for (const char *end = text + size; text < end;) {
		struct piece piece = first_piece(pen->canvas, text);
		put_piece(pen, piece, (unsigned char)*text);
		text += piece.size;
	}
	if (is_cut) {
		hl_pen_glyph(pen, L'…', '~');
		hl_pen_fill(pen);
	}
}

void hl_pen_styled(struct hl_pen *pen, enum hl_style style, const char *text)
{
	enum hl_style before = pen->style;
	pen->style = style;
	hl_pen_text(pen, text);
	pen->style = before;
}

void hl_pen_printf(struct hl_pen *pen, const char *format, ...)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	va_list arguments;
	va_start(arguments, format);
	hl_out_vprintf(&text, format, arguments);
	va_end(arguments);
	if (hl_out_string(&text))
		hl_pen_text(pen, text.data);
}

void hl_pen_fill(struct hl_pen *pen)
{
	while (pen->x < pen->end)
		put(pen, L' ');
}

void hl_pen_restyle(struct hl_pen *pen)
{
	while (pen->x < pen->end) {
		struct hl_cell *cell = next_cell(pen);
		if (cell)
			cell->style = pen->style;
	}
}
