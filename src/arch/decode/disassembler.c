#include <elf.h>
#include <stdio.h>

#include "arch/decode/backend.h"

struct hl_error *hl_disassembler_create(struct hl_disassembler_spec spec, struct hl_disassembler **out)
{
	bool is_x86 = spec.machine == EM_X86_64 || spec.machine == EM_386;
	HL_TRY(is_x86 ? hl_zydis_create(spec, out) : hl_capstone_create(spec, out));
	(*out)->machine = spec.machine;
	return NULL;
}

void hl_disassembler_destroy(struct hl_disassembler *disassembler)
{
	if (disassembler && disassembler->close)
		disassembler->close(disassembler);
	free(disassembler);
}

/* How far to step over an unknown instruction so as to land on the next. */
static size_t unknown_size(uint16_t machine, struct hl_bytes code, enum hl_code_kind kind)
{
	enum { FIRST_WIDE_THUMB_BYTE = 0xe8 };
	static const uint8_t s390_size_by_top_bits[] = { 2, 4, 4, 6 };
	if (machine == EM_X86_64 || machine == EM_386)
		return 1;
	if (machine == EM_S390)
		return s390_size_by_top_bits[code.data[0] >> 6];
	return kind == HL_CODE_THUMB && code.size >= 2 && code.data[1] < FIRST_WIDE_THUMB_BYTE ? 2 : 4;
}

void hl_disassemble(struct hl_disassembler *disassembler, struct hl_bytes code, uint64_t address,
		    enum hl_code_kind kind, struct hl_decoded *out)
{
	*out = (struct hl_decoded){ 0 };
	if (kind != HL_CODE_DATA && disassembler->decode(disassembler, code, address, kind, out))
		return;
	*out = (struct hl_decoded){ .size = (uint8_t)HL_MIN(
					    code.size, unknown_size(disassembler->machine, code, kind)) };
	for (size_t i = 0, used = 0; i < out->size; i++)
		used += (size_t)snprintf(out->text + used, sizeof out->text - used, "%s 0x%02x",
					 i ? "," : ".byte", code.data[i]);
}
