/* What a disassembly library must offer. */
#pragma once

#include "arch/decode/disassembler.h"

/* The first member of a backend's own struct, which is freed with free(). */
struct hl_disassembler {
	/* False if the bytes are no instruction. `out` starts as zeros. */
	bool (*decode)(struct hl_disassembler *disassembler, struct hl_bytes code, uint64_t address,
		       enum hl_code_kind kind, struct hl_decoded *out);
	void (*close)(struct hl_disassembler *disassembler); /* may be NULL */
	uint16_t machine;
};

struct hl_error *hl_zydis_create(struct hl_disassembler_spec spec, struct hl_disassembler **out) HL_MUST_USE;
struct hl_error *hl_capstone_create(struct hl_disassembler_spec spec, struct hl_disassembler **out)
	HL_MUST_USE;
