/* How to find the caller's registers at one instruction. Every kind of table is decoded to this. */
#pragma once

#include "base/cursor.h"

/* DWARF's registers 0 to 31 have a column each. A return address register with a higher number, as on
 * POWER, has the last one. No other register helps to find a caller. */
enum { HL_CFI_HIGH_COLUMN = 32, HL_CFI_COLUMNS };

enum hl_cfi_rule_kind {
	HL_CFI_SAME, /* unchanged */
	HL_CFI_UNDEFINED,
	HL_CFI_AT_OFFSET,   /* saved at the frame address plus `offset` */
	HL_CFI_IS_OFFSET,   /* that sum itself */
	HL_CFI_IS_REGISTER, /* `column` plus `offset` */
	HL_CFI_AT_EXPRESSION,
	HL_CFI_IS_EXPRESSION,
};

struct hl_cfi_rule {
	uint8_t kind;
	uint8_t column; /* HL_CFI_COLUMNS for a register that has none */
	uint32_t expression_size;
	union {
		int64_t offset;
		const uint8_t *expression; /* in the table's own bytes */
	};
};

struct hl_cfi_row {
	struct hl_cfi_rule cfa; /* the frame address: HL_CFI_IS_REGISTER or HL_CFI_IS_EXPRESSION */
	struct hl_cfi_rule columns[HL_CFI_COLUMNS];
	uint8_t return_column;
	bool is_signal_frame; /* the "caller" was interrupted, and made no call */
};

enum hl_cfi_result { HL_CFI_FOUND, HL_CFI_NOT_COVERED, HL_CFI_DAMAGED };
