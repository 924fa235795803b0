/* The kernel has no type for a real number or a signed bit field. A probe fetches their bits, and ends the
 * field's name in "__f32", "__f64" or "__sWIDTH". The name travels with every recording, so whoever prints
 * the field can tell what the bits mean; other tools still show them as they are. */
#pragma once

#include "base/out.h"

struct hl_field_hint {
	enum { HL_HINT_NONE, HL_HINT_REAL, HL_HINT_SIGNED } kind;
	unsigned bits;
	size_t name_length; /* without the hint */
};

struct hl_field_hint hl_field_hint(const char *field_name);
/* Writes the number that a field with a hint stands for. */
void hl_field_hint_write(struct hl_out *out, struct hl_field_hint hint, uint64_t raw);
