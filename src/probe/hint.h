/* The kernel has no type for a real number or a signed bit field, and does no arithmetic. A probe fetches the
 * bits, and ends the field's name in what they mean: "__f32", "__f64" or "__sWIDTH". A computed value has its
 * type, then a factor after 't' (times) or 'n' (times minus), then an addend after 'p' (plus) or 'm' (minus):
 * "__u32t4m1" is 4 * bits - 1. The name travels with every recording, so whoever prints the field can tell
 * what the bits mean; other tools still show them as they are. */
#pragma once

#include "base/out.h"

enum { HL_MAX_HINT_LENGTH = 20 };

struct hl_field_hint {
	enum { HL_HINT_NONE, HL_HINT_REAL, HL_HINT_SIGNED, HL_HINT_UNSIGNED, HL_HINT_HEX } kind;
	unsigned bits;
	size_t name_length; /* without the hint */
	uint64_t factor;    /* 0 for none */
	uint64_t addend;
};

struct hl_hint_text {
	char text[64];
};

/* For a computed value. `letter` is s, u or x. */
struct hl_hint_text hl_field_hint_spell(char letter, unsigned bits, uint64_t factor, uint64_t addend);
struct hl_field_hint hl_field_hint(const char *field_name);
/* Writes the number that a field with a hint stands for. */
void hl_field_hint_write(struct hl_out *out, struct hl_field_hint hint, uint64_t raw);
