#include "binary/elf/bounds.h"

#include <elf.h>

#include "arch/arch.h"
#include "arch/decode/disassembler.h"
#include "base/text.h"

/* Only the assembler makes a jump this short, so its target is in the same source file. */
enum { X86_SHORT_JUMP_SIZE = 2 };

static bool never_falls_through(const struct hl_decoded *instruction)
{
	const char *text = instruction->text;
	if (instruction->flow == HL_FLOW_JUMP)
		return strstr(text, "jmp") || hl_equal(text, "b") || hl_starts_with(text, "br ");
	return instruction->flow == HL_FLOW_RETURN || hl_equal(text, "hlt") || hl_equal(text, "ud2");
}

/* Any other jump may be a tail call to a function that has lost its name. */
static bool jumps_within_function(const struct hl_decoded *instruction)
{
	return instruction->flow == HL_FLOW_JUMP && instruction->refers == HL_REFERS_TO_CODE &&
	       (!never_falls_through(instruction) || instruction->size == X86_SHORT_JUMP_SIZE);
}

uint32_t hl_elf_reachable_size(const struct hl_elf *elf, struct hl_elf_vaddr start, uint32_t room)
{
	struct hl_disassembler_spec cpu = { hl_elf_info(elf)->machine, hl_elf_info(elf)->big_endian };
	if (cpu.machine != EM_X86_64 && cpu.machine != EM_386 && cpu.machine != EM_AARCH64)
		return room;
	HL_OWNED(hl_disassembler) *disassembler = NULL;
	hl_error_destroy(hl_disassembler_create(cpu, &disassembler));
	struct hl_bytes code = hl_elf_bytes_at(elf, start);
	code.size = HL_MIN(code.size, room);

	uint64_t farthest_target = 0;
	for (uint32_t size = 0; disassembler && size < code.size;) {
		struct hl_decoded instruction;
		hl_disassemble(disassembler, (struct hl_bytes){ code.data + size, code.size - size },
			       start.v + size, HL_CODE_PLAIN, &instruction);
		size += instruction.size;
		if (jumps_within_function(&instruction) && instruction.reference - start.v < room)
			farthest_target = HL_MAX(farthest_target, instruction.reference - start.v);
		if (never_falls_through(&instruction) && size > farthest_target)
			return size;
	}
	return room;
}

bool hl_elf_find_sigreturn(const struct hl_elf *elf, struct hl_elf_vaddr vaddr, struct hl_table_symbol *out)
{
	const struct hl_elf_info *info = hl_elf_info(elf);
	const struct hl_arch *arch = hl_arch_by_elf_machine(info->machine, info->word_size);
	for (size_t i = 0; arch && i < HL_COUNT_OF(arch->sigreturns) && arch->sigreturns[i].code; i++) {
		const struct hl_sigreturn *wanted = &arch->sigreturns[i];
		for (uint32_t back = 0; back <= wanted->code_size; back++) {
			uint64_t start = vaddr.v + 1 - back;
			struct hl_bytes code = hl_elf_bytes_at(elf, (struct hl_elf_vaddr){ start });
			if (code.size >= wanted->code_size &&
			    !memcmp(code.data, wanted->code, wanted->code_size)) {
				*out = (struct hl_table_symbol){ start - 1, .size = wanted->code_size + 1U };
				return true;
			}
		}
	}
	return false;
}
