#include "view/tui/short_name.h"

#include <ctype.h>

/* False if the brackets do not pair up, as in `operator<`. One at the start of a name is Rust's
 * `<T as Trait>`, which is no list of arguments. */
static bool drop_template_arguments(const char *name, const char *ellipsis, struct hl_out *out)
{
	size_t depth = 0;
	for (const char *at = name; *at; at++) {
		if (*at == '<' &&
		    (depth || (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))) {
			if (!depth++)
				hl_out_printf(out, "<%s>", ellipsis);
		} else if (depth) {
			depth -= *at == '>';
		} else {
			hl_out_char(out, *at);
		}
	}
	return !depth && hl_out_string(out);
}

static bool fits(const struct hl_pen *pen, const char *text, int spare)
{
	return !text[hl_canvas_fit(pen->canvas, text, pen->end - pen->x - spare)];
}

void hl_pen_function_name(struct hl_pen *pen, const char *name)
{
	const char *ellipsis = pen->canvas->is_unicode ? "…" : "~";
	HL_AUTO_OUT struct hl_out plain = { 0 };
	if (!fits(pen, name, 0) && drop_template_arguments(name, ellipsis, &plain))
		name = plain.data;
	const char *rest = name;
	for (const char *scope; !fits(pen, rest, rest != name) && (scope = strstr(rest, "::"));)
		rest = scope + strlen("::");
	if (rest != name && fits(pen, rest, 1))
		hl_pen_text(pen, ellipsis);
	hl_pen_text(pen, rest);
}
