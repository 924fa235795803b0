/* An entry is a small program that edits a row of rules as it advances through the function's code.
 * See DWARF 5, section 6.4.2. Damage fails the cursor, which ends the run. */
#include <dwarf.h>

#include "binary/cfi/entry.h"

enum {
	PRIMARY_MASK = 0xc0, /* three instructions hold their operand in the other bits */
	MAX_REMEMBERED = 16, /* compilers nest once */
	NEGATE_RA_STATE = 0x2d,
	NEGATE_RA_STATE_WITH_PC = 0x2c,
};

struct machine {
	const struct hl_cfi_section *section;
	const struct hl_cie *cie;
	struct hl_cursor code;
	uint64_t location;
	struct hl_cfi_row *row;
	const struct hl_cfi_row *initial; /* as the CIE left it */
	struct hl_cfi_row *remembered;
	unsigned remembered_count;
};

static uint8_t column_of(const struct hl_cie *cie, uint64_t reg)
{
	if (reg < HL_CFI_HIGH_COLUMN)
		return (uint8_t)reg;
	return reg == cie->return_register ? HL_CFI_HIGH_COLUMN : HL_CFI_COLUMNS;
}

static uint8_t read_column(struct machine *m)
{
	return column_of(m->cie, hl_read_uleb(&m->code));
}

static int64_t read_scaled(struct machine *m, bool is_signed)
{
	return (int64_t)(hl_read_leb128(&m->code, is_signed) * (uint64_t)m->cie->data_alignment);
}

static struct hl_cfi_rule read_offset_rule(struct machine *m, enum hl_cfi_rule_kind kind, bool is_signed)
{
	return (struct hl_cfi_rule){ .kind = kind, .offset = read_scaled(m, is_signed) };
}

static struct hl_cfi_rule read_expression_rule(struct machine *m, enum hl_cfi_rule_kind kind)
{
	struct hl_cursor expression = hl_read_part(&m->code, hl_read_uleb(&m->code));
	return (struct hl_cfi_rule){ .kind = kind,
				     .expression = expression.at,
				     .expression_size = (uint32_t)expression.left };
}

/* The rule that an instruction gives to the register `column`. */
static struct hl_cfi_rule read_register_rule(struct machine *m, uint8_t operation, uint8_t column)
{
	switch (operation) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		return read_offset_rule(m, HL_CFI_AT_OFFSET, operation == DW_CFA_offset_extended_sf);
	case DW_CFA_GNU_negative_offset_extended:
		return (struct hl_cfi_rule){ .kind = HL_CFI_AT_OFFSET,
					     .offset = (int64_t)(0 - (uint64_t)read_scaled(m, false)) };
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		return read_offset_rule(m, HL_CFI_IS_OFFSET, operation == DW_CFA_val_offset_sf);
	case DW_CFA_register:
		return (struct hl_cfi_rule){ .kind = HL_CFI_IS_REGISTER, .column = read_column(m) };
	case DW_CFA_expression:
		return read_expression_rule(m, HL_CFI_AT_EXPRESSION);
	case DW_CFA_val_expression:
		return read_expression_rule(m, HL_CFI_IS_EXPRESSION);
	case DW_CFA_undefined:
		return (struct hl_cfi_rule){ .kind = HL_CFI_UNDEFINED };
	case DW_CFA_restore_extended:
		if (m->initial && column < HL_CFI_COLUMNS)
			return m->initial->columns[column];
		break;
	case DW_CFA_same_value:
		break;
	default:
		hl_cursor_fail(&m->code);
	}
	return (struct hl_cfi_rule){ .kind = HL_CFI_SAME };
}

static void set_register(struct machine *m, uint8_t operation, uint8_t column)
{
	struct hl_cfi_rule rule = read_register_rule(m, operation, column);
	if (column < HL_CFI_COLUMNS)
		m->row->columns[column] = rule;
}

static void set_cfa_register(struct machine *m)
{
	/* Hand-written code does this after an expression too, which has no offset to keep. */
	int64_t offset = m->row->cfa.kind == HL_CFI_IS_REGISTER ? m->row->cfa.offset : 0;
	m->row->cfa = (struct hl_cfi_rule){ .kind = HL_CFI_IS_REGISTER,
					    .column = read_column(m),
					    .offset = offset };
}

static void set_cfa_offset(struct machine *m, bool is_scaled)
{
	int64_t offset = is_scaled ? read_scaled(m, true) : (int64_t)hl_read_uleb(&m->code);
	if (m->row->cfa.kind == HL_CFI_IS_REGISTER)
		m->row->cfa.offset = offset;
}

static void remember(struct machine *m)
{
	if (m->remembered_count < MAX_REMEMBERED)
		m->remembered[m->remembered_count++] = *m->row;
	else
		hl_cursor_fail(&m->code);
}

static void recall(struct machine *m)
{
	if (m->remembered_count)
		*m->row = m->remembered[--m->remembered_count];
	else
		hl_cursor_fail(&m->code);
}

static void advance(struct machine *m, uint64_t units)
{
	m->location += units * m->cie->code_alignment;
}

static void execute_extended(struct machine *m, uint8_t operation)
{
	switch (operation) {
	case DW_CFA_nop:
	case NEGATE_RA_STATE: /* the unwinder strips a signature from every return address */
	case NEGATE_RA_STATE_WITH_PC:
		break;
	case DW_CFA_GNU_args_size:
		hl_read_uleb(&m->code);
		break;
	case DW_CFA_set_loc:
		m->location = hl_cfi_read_address(m->section, &m->code, m->cie->address_encoding);
		break;
	case DW_CFA_advance_loc1:
		advance(m, hl_read_u8(&m->code));
		break;
	case DW_CFA_advance_loc2:
		advance(m, hl_read_u16(&m->code));
		break;
	case DW_CFA_advance_loc4:
		advance(m, hl_read_u32(&m->code));
		break;
	case DW_CFA_remember_state:
		remember(m);
		break;
	case DW_CFA_restore_state:
		recall(m);
		break;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
		set_cfa_register(m);
		set_cfa_offset(m, operation == DW_CFA_def_cfa_sf);
		break;
	case DW_CFA_def_cfa_register:
		set_cfa_register(m);
		break;
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
		set_cfa_offset(m, operation == DW_CFA_def_cfa_offset_sf);
		break;
	case DW_CFA_def_cfa_expression:
		m->row->cfa = read_expression_rule(m, HL_CFI_IS_EXPRESSION);
		break;
	default:
		set_register(m, operation, read_column(m));
	}
}

static bool run(struct machine *m, struct hl_cursor code, uint64_t target)
{
	m->code = code;
	while (m->code.left && m->location <= target) {
		uint8_t operation = hl_read_u8(&m->code);
		uint8_t operand = operation & (uint8_t)~PRIMARY_MASK;
		switch (operation & PRIMARY_MASK) {
		case DW_CFA_advance_loc:
			advance(m, operand);
			break;
		case DW_CFA_offset:
			set_register(m, DW_CFA_offset_extended, column_of(m->cie, operand));
			break;
		case DW_CFA_restore:
			set_register(m, DW_CFA_restore_extended, column_of(m->cie, operand));
			break;
		default:
			execute_extended(m, operation);
		}
	}
	return !m->code.overrun;
}

bool hl_fde_row(const struct hl_cfi_section *section, const struct hl_fde *fde, struct hl_elf_vaddr vaddr,
		struct hl_cfi_row *out)
{
	*out = (struct hl_cfi_row){ .return_column = column_of(&fde->cie, fde->cie.return_register),
				    .is_signal_frame = fde->cie.is_signal_frame };
	struct hl_cfi_row remembered[MAX_REMEMBERED];
	struct machine m = { .section = section,
			     .cie = &fde->cie,
			     .location = fde->start,
			     .row = out,
			     .remembered = remembered };
	if (!run(&m, fde->cie.instructions, vaddr.v))
		return false;
	struct hl_cfi_row initial = *out;
	m.initial = &initial;
	return run(&m, fde->instructions, vaddr.v);
}
