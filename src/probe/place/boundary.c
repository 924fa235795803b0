#include "probe/place/boundary.h"

#include <inttypes.h>

#include "arch/decode/disassembler.h"

enum { LONGEST_INSTRUCTION = 16 };

struct hl_error *hl_check_instruction_boundary(struct hl_probe_target *target, struct hl_file_off start,
					       uint64_t distance)
{
	HL_OWNED(hl_disassembler) *disassembler = NULL;
	struct hl_disassembler_spec spec = { target->arch->elf_machine, target->big_endian };
	HL_TRY(hl_disassembler_create(spec, &disassembler));
	struct hl_bytes code = hl_image_code(target->image, start, distance + LONGEST_INSTRUCTION);
	uint64_t previous = 0, next = 0;
	while (next < distance && next < code.size) {
		struct hl_decoded instruction;
		hl_disassemble(disassembler, (struct hl_bytes){ code.data + next, code.size - next }, next,
			       HL_CODE_PLAIN, &instruction);
		previous = next;
		next += instruction.size;
	}
	if (next == distance)
		return NULL;
	return hl_error_new(HL_USAGE,
			    "offset %" PRIu64 " is inside an instruction; the nearest begin at %" PRIu64
			    " and %" PRIu64,
			    distance, previous, next);
}
