/* Machine code to text and targets, for any of our CPUs on any host. */
#pragma once

#include "arch/decode/flow.h"
#include "base/cursor.h"
#include "base/error.h"

enum { HL_DECODED_TEXT_SIZE = 256 };

struct hl_decoded {
	uint8_t size;
	enum hl_flow flow;
	/* A direct branch's target, or else the address of the data that the instruction refers to. */
	enum { HL_REFERS_TO_NOTHING, HL_REFERS_TO_CODE, HL_REFERS_TO_DATA } refers;
	uint64_t reference;
	char text[HL_DECODED_TEXT_SIZE]; /* less a direct branch's target, which is the last operand */
};

/* Only 32-bit ARM has a second instruction set, or says where data lies among the code. */
enum hl_code_kind { HL_CODE_PLAIN, HL_CODE_THUMB, HL_CODE_DATA };

struct hl_disassembler_spec {
	uint16_t machine; /* as in ELF */
	bool big_endian, intel_syntax;
};

struct hl_disassembler;

/* HL_UNSUPPORTED for a CPU that has no decoder. */
struct hl_error *hl_disassembler_create(struct hl_disassembler_spec spec, struct hl_disassembler **out)
	HL_MUST_USE;
void hl_disassembler_destroy(struct hl_disassembler *disassembler);
HL_DEFINE_OWNED(hl_disassembler)

/* Decodes the start of `code`, which is not empty. Bytes that are no instruction become ".byte 0x..". Give
 * instructions in order: an address may be built over several. */
void hl_disassemble(struct hl_disassembler *disassembler, struct hl_bytes code, uint64_t address,
		    enum hl_code_kind kind, struct hl_decoded *out);
