#include "probe/hint.h"

#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>

static int64_t extend_sign(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* `signs` has the letters for plus and minus. */
static void append_term(struct hl_hint_text *hint, const char *signs, int64_t value)
{
	size_t length = strlen(hint->text);
	snprintf(hint->text + length, sizeof hint->text - length, "%c%" PRIu64, signs[value < 0],
		 value < 0 ? -(uint64_t)value : (uint64_t)value);
}

struct hl_hint_text hl_field_hint_spell(char letter, unsigned bits, uint64_t factor, uint64_t addend)
{
	struct hl_hint_text hint = { "__" };
	append_term(&hint, (char[]){ letter, '\0' }, bits);
	if (factor != 1)
		append_term(&hint, "tn", (int64_t)factor);
	if (addend)
		append_term(&hint, "pm", extend_sign(addend, bits));
	return hint;
}

/* 0 if the text does not begin with one. */
static uint64_t take_term(const char **text, const char *signs)
{
	const char *sign = **text ? strchr(signs, **text) : NULL;
	if (!sign || !isdigit((unsigned char)(*text)[1]))
		return 0;
	char *end;
	uint64_t value = strtoull(*text + 1, &end, 10);
	*text = end;
	return sign == signs ? value : -value;
}

struct hl_field_hint hl_field_hint(const char *field_name)
{
	struct hl_field_hint none = { .name_length = strlen(field_name) };
	const char *mark = strrchr(field_name, '_');
	if (!mark || mark < field_name + 2 || mark[-1] != '_')
		return none;
	const char *rest = mark + 1, letter = *rest;
	uint64_t bits = take_term(&rest, (char[]){ letter, '\0' });
	struct hl_field_hint hint = { HL_HINT_NONE, (unsigned)bits, (size_t)(mark - 1 - field_name) };
	hint.factor = take_term(&rest, "tn");
	hint.addend = take_term(&rest, "pm");
	bool is_computed = hint.factor || hint.addend;
	if (letter == 's')
		hint.kind = HL_HINT_SIGNED;
	else if (letter == 'f' && !is_computed && (bits == 32 || bits == 64))
		hint.kind = HL_HINT_REAL;
	else if ((letter == 'u' || letter == 'x') && is_computed)
		hint.kind = letter == 'u' ? HL_HINT_UNSIGNED : HL_HINT_HEX;
	return hint.kind && !*rest && bits >= 1 && bits <= 64 ? hint : none;
}

/* With no more digits than it takes to give the same number back. */
static void write_real(struct hl_out *out, double value, bool is_single)
{
	char text[32];
	for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		snprintf(text, sizeof text, "%.*g", digits, value);
		if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value)
			break;
	}
	hl_out_str(out, text);
}

void hl_field_hint_write(struct hl_out *out, struct hl_field_hint hint, uint64_t raw)
{
	raw = (raw * (hint.factor ? hint.factor : 1) + hint.addend) & UINT64_MAX >> (64 - hint.bits);
	if (hint.kind == HL_HINT_SIGNED) {
		hl_out_signed(out, extend_sign(raw, hint.bits), 0);
	} else if (hint.kind != HL_HINT_REAL) {
		hl_out_printf(out, hint.kind == HL_HINT_HEX ? "0x%" PRIx64 : "%" PRIu64, raw);
	} else if (hint.bits == 32) {
		float single;
		memcpy(&single, &(uint32_t){ (uint32_t)raw }, sizeof single);
		write_real(out, single, true);
	} else {
		double value;
		memcpy(&value, &raw, sizeof value);
		write_real(out, value, false);
	}
}
