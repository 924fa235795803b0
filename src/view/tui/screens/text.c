/* Text to read: the help, the explanation, a function's whole name. Long lines are wrapped. */
#include "view/tui/model/scroll.h"
#include "view/tui/screen.h"

enum { MARGIN = 2, KEY_WIDTH = 17 };

/* One row of the screen. */
struct piece {
	const char *key; /* or NULL */
	const char *text;
	int size, indent;
};

struct text_screen {
	struct hl_screen screen;
	const char *heading;
	char *lines; /* each ends in a NUL */
	size_t size;
	HL_VEC(struct piece) pieces;
	struct hl_scroll scroll;
};

/* How much of `text` goes on one row: whole words if they fill half of it, and never nothing. */
static size_t break_line(const struct hl_canvas *canvas, const char *text, int width)
{
	size_t size = hl_canvas_fit(canvas, text, width);
	const char *space = text[size] ? memrchr(text, ' ', size + 1) : NULL;
	return space && space > text + size / 2 ? (size_t)(space - text) + 1
						: HL_MAX(size, (size_t)(*text != '\0'));
}

static struct hl_error *wrap_line(struct text_screen *self, const struct hl_canvas *canvas, const char *line)
{
	const char *tab = strchr(line, '\t');
	struct piece piece = {
		.key = tab ? line : NULL,
		.text = tab ? tab + 1 : line + strspn(line, " "),
		.indent = MARGIN + (tab ? KEY_WIDTH : (int)strspn(line, " ")),
	};
	/* After a short label and a gap, as in "cure:   ...", further rows line up with the text. */
	const char *gap = tab ? NULL : memmem(piece.text, strnlen(piece.text, KEY_WIDTH), "  ", 2);
	int hanging_indent = piece.indent + (gap ? (int)(gap + strspn(gap, " ") - piece.text) : 0);
	do {
		piece.size = (int)break_line(canvas, piece.text, canvas->width - piece.indent - 1);
		HL_TRY_ALLOC(hl_vec_push(&self->pieces, piece));
		piece.key = NULL;
		piece.indent = hanging_indent;
		piece.text += piece.size;
	} while (*piece.text);
	return NULL;
}

static struct hl_error *draw(struct hl_screen *screen, struct hl_canvas *canvas)
{
	struct text_screen *self = (struct text_screen *)screen;
	self->pieces.count = 0;
	for (const char *line = self->lines; line < self->lines + self->size; line += strlen(line) + 1)
		HL_TRY(wrap_line(self, canvas, line));

	/* There is no selection to show, so the scroll runs over the rows that can be at the top. */
	int height = HL_MAX(hl_screen_height(canvas, 1), 1);
	size_t hidden = self->pieces.count - HL_MIN(self->pieces.count, (size_t)height);
	hl_scroll_fit(&self->scroll, hidden + 1, height);
	struct hl_pen pen = hl_pen_on_row(canvas, HL_SCREEN_TOP, HL_STYLE_STRONG);
	hl_pen_printf(&pen, " %s", self->heading);
	if (self->scroll.selected < hidden)
		hl_pen_styled(&pen, HL_STYLE_FAINT, "  (more below)");
	for (size_t row = 0; row < self->pieces.count - hidden; row++) {
		const struct piece *piece = &self->pieces.items[self->scroll.selected + row];
		pen = (struct hl_pen){ canvas, MARGIN, HL_SCREEN_TOP + 1 + (int)row, canvas->width,
				       HL_STYLE_ACCENT };
		if (piece->key)
			hl_pen_printf(&pen, "%.*s", (int)strcspn(piece->key, "\t"), piece->key);
		pen.x = piece->indent;
		pen.style = HL_STYLE_PLAIN;
		hl_pen_printf(&pen, "%.*s", piece->size, piece->text);
	}
	return NULL;
}

static struct hl_error *press(struct hl_screen *screen, int key)
{
	struct text_screen *self = (struct text_screen *)screen;
	screen->is_closed = !hl_scroll_key(&self->scroll, key);
	return NULL;
}

static void deinit(struct hl_screen *screen)
{
	struct text_screen *self = (struct text_screen *)screen;
	free(self->lines);
	hl_vec_deinit(&self->pieces);
}

static const struct hl_screen_kind kind = {
	.hints = "Up Down\tscroll\nEsc\tback\n",
	.draw = draw,
	.press = press,
	.deinit = deinit,
	.size = sizeof(struct text_screen),
};

struct hl_error *hl_open_text(struct hl_browser *browser, const char *heading, struct hl_out *text)
{
	HL_TRY_ALLOC(hl_out_string(text));
	HL_AUTO_FREE char *lines = strdup(text->data);
	HL_TRY_ALLOC(lines);
	struct hl_screen *screen;
	HL_TRY(hl_screen_open(browser, &kind, &screen));
	struct text_screen *self = (struct text_screen *)screen;
	self->heading = heading;
	self->size = strlen(lines);
	for (char *end = lines; (end = strchr(end, '\n'));)
		*end++ = '\0';
	self->lines = HL_TAKE(lines);
	return NULL;
}
