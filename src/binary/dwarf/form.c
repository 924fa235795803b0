#include "binary/dwarf/form.h"

int hl_dwarf_form_size(uint16_t form, struct hl_dwarf_encoding encoding)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_addrx1:
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
		return 1;
	case DW_FORM_addrx2:
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
		return 2;
	case DW_FORM_addrx3:
	case DW_FORM_strx3:
		return 3;
	case DW_FORM_addrx4:
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return encoding.address_size;
	case DW_FORM_ref_addr:
		return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_line_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
		return encoding.offset_size;
	default:
		return HL_FORM_SIZE_VARIES;
	}
}

struct hl_dwarf_value hl_dwarf_read_value(struct hl_cursor *c, uint16_t form,
					  struct hl_dwarf_encoding encoding)
{
	if (form == DW_FORM_indirect)
		form = (uint16_t)hl_read_uleb(c);
	struct hl_dwarf_value value = { .form = form };
	switch (form) {
	case DW_FORM_string:
		value.string = hl_read_string(c);
		break;
	case DW_FORM_sdata:
		value.number = (uint64_t)hl_read_sleb(c);
		break;
	case DW_FORM_addrx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
	case DW_FORM_loclistx:
	case DW_FORM_ref_udata:
	case DW_FORM_rnglistx:
	case DW_FORM_strx:
	case DW_FORM_udata:
		value.number = hl_read_uleb(c);
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		hl_read_bytes(c, hl_read_uleb(c));
		break;
	case DW_FORM_block1:
		hl_read_bytes(c, hl_read_u8(c));
		break;
	case DW_FORM_block2:
		hl_read_bytes(c, hl_read_u16(c));
		break;
	case DW_FORM_block4:
		hl_read_bytes(c, hl_read_u32(c));
		break;
	default: {
		int size = hl_dwarf_form_size(form, encoding);
		if (size == HL_FORM_SIZE_VARIES)
			hl_cursor_fail(c);
		else
			value.number = hl_dwarf_read_fixed(c, (size_t)size);
	}
	}
	return value;
}
