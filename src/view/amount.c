#include "view/amount.h"

#include <math.h>
#include <stdio.h>

static struct hl_amount_text format(const char *sign, double value, enum hl_unit unit)
{
	static const char *const suffixes[][5] = {
		[HL_UNIT_COUNT] = { "", " k", " M", " G", " T" },
		[HL_UNIT_NS] = { " ns", " us", " ms", " s" },
	};
	struct hl_amount_text result = { "0" };
	if (unit == HL_UNIT_SHARE) {
		snprintf(result.text, sizeof result.text, "%s%.2f%%", sign, 100 * value);
	} else if (value > 0) {
		size_t step = 0;
		for (; value >= 999.5 && step + 1 < HL_COUNT_OF(suffixes[0]) && suffixes[unit][step + 1];
		     step++)
			value /= 1000;
		int decimals = value >= 99.95 || (!step && value == floor(value)) ? 0
			       : value >= 9.995					  ? 1
										  : 2;
		snprintf(result.text, sizeof result.text, "%s%.*f%s", sign, decimals, value,
			 suffixes[unit][step]);
	}
	return result;
}

struct hl_amount_text hl_format_amount(double value, enum hl_unit unit)
{
	return format("", value, unit);
}

struct hl_amount_text hl_format_change(double value, enum hl_unit unit)
{
	return format(value < 0 ? "-" : "+", fabs(value), unit);
}

const char *hl_unit_name(enum hl_unit unit)
{
	static const char *const names[] = {
		[HL_UNIT_COUNT] = "count", [HL_UNIT_NS] = "ns", [HL_UNIT_SHARE] = "share"
	};
	return names[unit];
}
