#include "view/text/probe_hit.h"

#include <event-parse.h>
#include <inttypes.h>

#include "base/text.h"
#include "probe/hint.h"

/* The width of a field of a type such as "s16" or "u8[4]"; 0 for any other. */
static unsigned integer_bits(const struct tep_format_field *field)
{
	unsigned long bits =
		field->type[0] == 's' || field->type[0] == 'u' ? strtoul(field->type + 1, NULL, 10) : 0;
	return bits == 8 || bits == 16 || bits == 32 || bits == 64 ? (unsigned)bits : 0;
}

static uint64_t read_integer(struct hl_cursor *bytes, unsigned bits)
{
	return bits == 8    ? hl_read_u8(bytes)
	       : bits == 16 ? hl_read_u16(bytes)
			    : hl_read_word(bytes, bits / 8);
}

/* The next " NAME=" from `from` on, but not at `from` itself. It returns where the name begins. */
static char *find_name(char *from, const char *name)
{
	for (char *at = from; *at && (at = strstr(at + 1, name));)
		if (at[-1] == ' ' && at[strlen(name)] == '=')
			return at;
	return NULL;
}

/* These write `text` up to the end of the field, and return the rest. A string before the field may hold its
 * name too, so they also check what follows the name. */

static char *correct_number(struct hl_out *out, char *text, const struct tep_format_field *field,
			    uint64_t value)
{
	struct hl_field_hint hint = hl_field_hint(field->name);
	if (!hint.kind && field->type[0] == 's' && integer_bits(field) < 32)
		hint = (struct hl_field_hint){ HL_HINT_SIGNED, integer_bits(field), hint.name_length };
	for (char *name = text, *end; hint.kind && (name = find_name(name, field->name));) {
		if (strtoull(name + strlen(field->name) + 1, &end, 0) != value)
			continue;
		name[hint.name_length] = '\0';
		hl_out_text(out, text);
		hl_out_char(out, '=');
		hl_field_hint_write(out, hint, value);
		return end;
	}
	return text;
}

static char *correct_array(struct hl_out *out, char *text, const struct tep_format_field *field,
			   struct hl_cursor elements)
{
	unsigned bits = integer_bits(field);
	for (char *name = text; (name = find_name(name, field->name));) {
		char *list = name + strlen(field->name) + 1, *end = strchr(list, '}');
		if (*list != '{' || !end)
			continue;
		bool is_hex = hl_starts_with(list, "{0x");
		*list = '\0';
		hl_out_text(out, text);
		for (char separator = '{'; elements.left; separator = ',') {
			uint64_t value = read_integer(&elements, bits);
			hl_out_char(out, separator);
			if (field->type[0] == 's')
				hl_field_hint_write(out, (struct hl_field_hint){ HL_HINT_SIGNED, bits },
						    value);
			else
				hl_out_printf(out, is_hex ? "0x%" PRIx64 : "%" PRIu64, value);
		}
		return end;
	}
	return text;
}

void hl_probe_hit_write(struct hl_out *out, char *text, const struct tep_event *format, struct hl_cursor raw)
{
	const struct tep_format_field *field = format->format.fields;
	bool is_probe = field && hl_starts_with(field->name, "__probe_");
	for (; is_probe && field; field = field->next) {
		struct hl_cursor rest = raw;
		hl_read_bytes(&rest, (uint64_t)field->offset);
		struct hl_cursor bytes = hl_read_part(&rest, (uint64_t)field->size);
		if (!integer_bits(field) || !bytes.left)
			continue;
		text = field->flags & TEP_FIELD_IS_ARRAY
			       ? correct_array(out, text, field, bytes)
			       : correct_number(out, text, field, read_integer(&bytes, integer_bits(field)));
	}
	hl_out_text(out, text);
}
