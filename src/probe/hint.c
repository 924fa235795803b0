#include "probe/hint.h"

#include <float.h>
#include <stdio.h>

#include "base/text.h"

struct hl_field_hint hl_field_hint(const char *field_name)
{
	struct hl_field_hint none = { .name_length = strlen(field_name) };
	const char *mark = strrchr(field_name, '_');
	uint64_t bits;
	if (!mark || mark < field_name + 2 || mark[-1] != '_' || !mark[1] ||
	    !hl_parse_unsigned(mark + 2, 10, &bits))
		return none;
	size_t name_length = (size_t)(mark - 1 - field_name);
	if (mark[1] == 'f' && (bits == 32 || bits == 64))
		return (struct hl_field_hint){ HL_HINT_REAL, (unsigned)bits, name_length };
	if (mark[1] == 's' && bits >= 1 && bits <= 64)
		return (struct hl_field_hint){ HL_HINT_SIGNED, (unsigned)bits, name_length };
	return none;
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
	if (hint.kind == HL_HINT_SIGNED) {
		hl_out_signed(out, (int64_t)(raw << (64 - hint.bits)) >> (64 - hint.bits), 0);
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
