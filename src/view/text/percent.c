#include "view/text/percent.h"

#include <math.h>

enum { DECIMALS = 2, SCALE = 100 };

void hl_out_percent(struct hl_out *out, double percent, int width)
{
	double scaled = percent * SCALE;
	double rounded = floor(scaled + 0.5);
	/* Scaling can move a value across a tie, which only printf then rounds correctly. */
	if (fabs(scaled - rounded) > 0.499 || scaled > UINT32_MAX) {
		hl_out_printf(out, "%*.2f%%", width, percent);
		return;
	}
	hl_out_unsigned(out, (uint64_t)rounded / SCALE, HL_MAX(width - DECIMALS - 1, 0));
	hl_out_char(out, '.');
	hl_out_zero_padded(out, (uint64_t)rounded % SCALE, DECIMALS);
	hl_out_char(out, '%');
}
