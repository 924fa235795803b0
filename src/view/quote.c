#include "view/quote.h"

#include <errno.h>

#include "base/text.h"

static void write_escaped(struct hl_out *out, const char *text, const char *reserved,
			  void (*escape)(struct hl_out *out, char c))
{
	HL_AUTO_OUT struct hl_out harmless = { 0 };
	if (hl_text_size(text) != strlen(text)) {
		hl_out_text(&harmless, text);
		text = hl_out_string(&harmless);
		if (!text) {
			out->os_error = ENOMEM;
			return;
		}
	}
	for (;;) {
		size_t length = strcspn(text, reserved);
		hl_out_bytes(out, text, length);
		if (!text[length])
			return;
		escape(out, text[length]);
		text += length + 1;
	}
}

static void escape_json(struct hl_out *out, char c)
{
	hl_out_printf(out, c == '<' ? "\\u%04x" : "\\%c", c);
}

void hl_out_json(struct hl_out *out, const char *text)
{
	if (!text) {
		hl_out_str(out, "null");
		return;
	}
	hl_out_char(out, '"');
	write_escaped(out, text, "\"\\<", escape_json);
	hl_out_char(out, '"');
}

static void escape_xml(struct hl_out *out, char c)
{
	hl_out_printf(out, "&#%d;", c);
}

void hl_out_xml(struct hl_out *out, const char *text)
{
	write_escaped(out, text, "&<>\"'", escape_xml);
}

static void escape_hex(struct hl_out *out, char c)
{
	hl_out_printf(out, "\\x%02x", c);
}

void hl_out_text_without(struct hl_out *out, const char *text, const char *reserved)
{
	write_escaped(out, text, reserved, escape_hex);
}
