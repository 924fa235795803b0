/* A form says how an attribute's value is stored. */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

/* What the sizes of forms depend on. */
struct hl_dwarf_encoding {
	uint16_t version;
	uint8_t address_size, offset_size;
};

/* As stored: an index or offset is not yet followed. */
struct hl_dwarf_value {
	uint16_t form;
	union {
		uint64_t number;
		const char *string; /* for DW_FORM_string */
	};
};

enum { HL_FORM_SIZE_VARIES = -1 };

/* In bytes. An unknown form also gives HL_FORM_SIZE_VARIES. */
int hl_dwarf_form_size(uint16_t form, struct hl_dwarf_encoding encoding);
/* Steps over one value; blocks give 0. An unknown form fails the cursor. */
struct hl_dwarf_value hl_dwarf_read_value(struct hl_cursor *c, uint16_t form,
					  struct hl_dwarf_encoding encoding);

/* A number of any fixed size. One wider than 8 bytes gives 0. */
static inline uint64_t hl_dwarf_read_fixed(struct hl_cursor *c, size_t size)
{
	switch (size) {
	case 1:
		return hl_read_u8(c);
	case 2:
		return hl_read_u16(c);
	case 3: {
		uint32_t first = hl_read_u8(c);
		uint32_t rest = hl_read_u16(c);
		return c->big_endian ? first << 16 | rest : rest << 8 | first;
	}
	case 4:
	case 8:
		return hl_read_word(c, size);
	default:
		hl_read_bytes(c, size);
		return 0;
	}
}
