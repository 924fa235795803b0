#include "binary/cfi/entry.h"

#include <dwarf.h>

enum {
	FORMAT_MASK = 0x0f,
	BASE_MASK = 0x70,
	/* Real ones take about 20 bytes. Without a bound, one huge CIE would cost its size for each FDE. */
	MAX_CIE_HEADER = 256,
};

static uint64_t read_number(struct hl_cursor *cursor, uint8_t format, uint8_t word_size)
{
	switch (format) {
	case DW_EH_PE_absptr:
		return hl_read_word(cursor, word_size);
	case DW_EH_PE_uleb128:
		return hl_read_uleb(cursor);
	case DW_EH_PE_sleb128:
		return (uint64_t)hl_read_sleb(cursor);
	case DW_EH_PE_udata2:
		return hl_read_u16(cursor);
	case DW_EH_PE_sdata2:
		return (uint64_t)(int16_t)hl_read_u16(cursor);
	case DW_EH_PE_udata4:
		return hl_read_u32(cursor);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)hl_read_u32(cursor);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return hl_read_u64(cursor);
	default:
		hl_cursor_fail(cursor);
		return 0;
	}
}

static size_t offset_of(const struct hl_cfi_section *section, const struct hl_cursor *cursor)
{
	return (size_t)((uintptr_t)cursor->at - (uintptr_t)section->contents.bytes.data);
}

uint64_t hl_cfi_read_address(const struct hl_cfi_section *section, struct hl_cursor *cursor, uint8_t encoding)
{
	uint64_t base = 0;
	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		base = section->contents.vaddr.v + offset_of(section, cursor);
	else if (encoding & BASE_MASK)
		hl_cursor_fail(cursor);
	uint64_t address = base + read_number(cursor, encoding & FORMAT_MASK, section->word_size);
	return section->word_size == 4 ? (uint32_t)address : address;
}

/* What CIEs and FDEs have in common. */
struct entry {
	struct hl_cursor body;
	size_t next;
	bool is_cie;
	uint64_t cie_offset;
};

static bool read_entry(const struct hl_cfi_section *section, uint64_t offset, struct entry *out)
{
	struct hl_bytes bytes = section->contents.bytes;
	struct hl_cursor cursor = hl_cursor_over(bytes.data, bytes.size, section->big_endian);
	hl_read_bytes(&cursor, offset);
	uint64_t length = hl_read_u32(&cursor);
	bool is_64_bit = length == UINT32_MAX;
	if (is_64_bit)
		length = hl_read_u64(&cursor);
	out->body = hl_read_part(&cursor, length);
	out->next = bytes.size - cursor.left;

	if (section->is_debug_frame) {
		out->cie_offset = hl_read_word(&out->body, is_64_bit ? 8 : 4);
		out->is_cie = out->cie_offset == (is_64_bit ? UINT64_MAX : UINT32_MAX);
	} else {
		uint64_t here = offset_of(section, &out->body);
		uint32_t distance = hl_read_u32(&out->body);
		out->cie_offset = here - distance;
		out->is_cie = distance == 0;
	}
	return !out->body.overrun;
}

/* Each letter after the "z" announces one item of `data`. */
static bool read_augmentation(const char *letters, struct hl_cursor data, uint8_t word_size,
			      struct hl_cie *cie)
{
	for (; *letters; letters++) {
		switch (*letters) {
		case 'R':
			cie->address_encoding = hl_read_u8(&data);
			break;
		case 'S':
			cie->is_signal_frame = true;
			break;
		case 'L': /* this and the next serve exceptions */
			hl_read_u8(&data);
			break;
		case 'P':
			read_number(&data, hl_read_u8(&data) & FORMAT_MASK, word_size);
			break;
		case 'B': /* arm64's second signing key */
		case 'G': /* arm64's tagged stack */
			break;
		default:
			return false;
		}
	}
	return !data.overrun;
}

static bool read_cie(const struct hl_cfi_section *section, uint64_t offset, struct hl_cie *out)
{
	struct entry entry;
	if (!read_entry(section, offset, &entry) || !entry.is_cie)
		return false;
	struct hl_cursor header = entry.body;
	header.left = HL_MIN(header.left, MAX_CIE_HEADER);

	*out = (struct hl_cie){ .address_encoding = DW_EH_PE_absptr };
	uint8_t version = hl_read_u8(&header);
	if (version < 1 || version > 4)
		return false;
	const char *augmentation = hl_read_string(&header);
	if (version == 4) {
		out->address_encoding = hl_read_u8(&header) == 4 ? DW_EH_PE_udata4 : DW_EH_PE_udata8;
		hl_read_u8(&header); /* the size of a segment selector */
	}
	out->code_alignment = hl_read_uleb(&header);
	out->data_alignment = hl_read_sleb(&header);
	out->return_register = version == 1 ? hl_read_u8(&header) : hl_read_uleb(&header);

	out->has_augmentation_data = augmentation[0] == 'z';
	struct hl_cursor data = hl_read_part(&header, out->has_augmentation_data ? hl_read_uleb(&header) : 0);
	if (header.overrun ||
	    !read_augmentation(augmentation + out->has_augmentation_data, data, section->word_size, out))
		return false;
	hl_read_bytes(&entry.body, (uint64_t)(header.at - entry.body.at));
	out->instructions = entry.body;
	return true;
}

bool hl_cfi_read_fde(const struct hl_cfi_section *section, size_t offset, size_t *next, struct hl_fde *out)
{
	struct entry entry;
	bool is_whole = read_entry(section, offset, &entry);
	*next = entry.next;
	if (!is_whole || entry.is_cie || !read_cie(section, entry.cie_offset, &out->cie))
		return false;
	out->start = hl_cfi_read_address(section, &entry.body, out->cie.address_encoding);
	out->size = hl_cfi_read_address(section, &entry.body, out->cie.address_encoding & FORMAT_MASK);
	if (out->cie.has_augmentation_data)
		hl_read_bytes(&entry.body, hl_read_uleb(&entry.body));
	out->instructions = entry.body;
	return !entry.body.overrun;
}
