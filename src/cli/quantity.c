#include "cli/quantity.h"

#include "base/text.h"

struct unit {
	const char *suffix;
	double factor;
};

static bool parse_quantity(const char *text, const struct unit *units, uint64_t *out)
{
	char *suffix;
	double number = strtod(text, &suffix);
	for (; units->suffix; units++) {
		double quantity = number * units->factor;
		if (hl_equal(suffix, units->suffix) && quantity >= 1 && quantity < 0x1p62) {
			*out = (uint64_t)quantity;
			return true;
		}
	}
	return false;
}

struct hl_error *hl_parse_size(void *field, const char *value)
{
	static const struct unit units[] = {
		{ "", 1 },	 { "B", 1 }, { "K", 0x1p10 }, { "k", 0x1p10 }, { "M", 0x1p20 },
		{ "G", 0x1p30 }, { 0 }
	};
	if (!parse_quantity(value, units, field))
		return hl_error_new(HL_USAGE, "'%s' is not a size, such as 512K, 100M or 2G", value);
	return NULL;
}

struct hl_error *hl_parse_duration(void *field, const char *value)
{
	static const struct unit units[] = { { "", 1e9 },     { "ms", 1e6 },	{ "s", 1e9 }, { "m", 60e9 },
					     { "h", 3600e9 }, { "d", 86400e9 }, { 0 } };
	if (!parse_quantity(value, units, field))
		return hl_error_new(HL_USAGE, "'%s' is not a length of time, such as 500ms, 10s or 2m",
				    value);
	return NULL;
}
