/* Costs as a person reads them. */
#pragma once

#include "profile/diff/diff.h"

enum hl_unit { HL_UNIT_COUNT, HL_UNIT_NS, HL_UNIT_SHARE };

struct hl_amount_text {
	char text[32];
};

/* Three figures and a unit: "1.25 s", "310 M", "4.2%". */
struct hl_amount_text hl_format_amount(double value, enum hl_unit unit);
/* The same with a sign. */
struct hl_amount_text hl_format_change(double value, enum hl_unit unit);
/* "count", "ns" or "share". */
const char *hl_unit_name(enum hl_unit unit);

/* That of a diff's rows. */
static inline enum hl_unit hl_diff_unit(const struct hl_diff *diff)
{
	return diff->options.relative ? HL_UNIT_SHARE : diff->is_time ? HL_UNIT_NS : HL_UNIT_COUNT;
}
