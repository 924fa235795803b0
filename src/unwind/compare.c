/* Where two chains part, they give one function two callers. If the code shows that one of these calls
 * that function and the other calls something else, the other is stale. We read only x86's calls. */
#include "unwind/compare.h"

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, CALL_SIZE = 5, SHORT_JUMP_SIZE = 2 };

enum link { LINK_UNKNOWN, LINK_CALLS_IT, LINK_CALLS_ANOTHER };

static uint64_t target_of(const uint8_t *instruction, uint64_t offset)
{
	return offset + CALL_SIZE + (uint64_t)(int32_t)hl_load_u32(instruction + 1, false);
}

/* Whether the function at `start` may end in a tail call to `target`. */
static bool may_jump_to(struct hl_image *image, uint64_t start, uint64_t target)
{
	struct hl_symbol function;
	if (!hl_image_symbol(image, (struct hl_file_off){ start }, &function))
		return true;
	struct hl_bytes code = hl_image_code(image, function.start, function.size);
	for (size_t i = 0; i + SHORT_JUMP_SIZE <= code.size; i++) {
		uint64_t offset = function.start.v + i;
		if (code.data[i] == SHORT_JUMP &&
		    offset + SHORT_JUMP_SIZE + (uint64_t)(int8_t)code.data[i + 1] == target)
			return true;
		if (code.data[i] == JUMP && i + CALL_SIZE <= code.size &&
		    target_of(code.data + i, offset) == target)
			return true;
	}
	return false;
}

static enum link check_link(const struct hl_unwind_input *input, uint64_t in_callee, uint64_t return_address)
{
	struct hl_code_place callee = input->locate(input->context, (struct hl_addr){ in_callee - 1 });
	struct hl_code_place call =
		input->locate(input->context, (struct hl_addr){ return_address - CALL_SIZE });
	struct hl_symbol function;
	if (!call.image || call.image != callee.image || hl_image_info(call.image)->kind != HL_IMAGE_FILE ||
	    !hl_image_symbol(callee.image, callee.offset, &function))
		return LINK_UNKNOWN;
	struct hl_bytes code = hl_image_code(call.image, call.offset, CALL_SIZE);
	if (code.size < CALL_SIZE || code.data[0] != CALL)
		return LINK_UNKNOWN;
	uint64_t target = target_of(code.data, call.offset.v);
	if (target == function.start.v)
		return LINK_CALLS_IT;
	return may_jump_to(call.image, target, function.start.v) ? LINK_UNKNOWN : LINK_CALLS_ANOTHER;
}

enum hl_likeness hl_compare_chains(const struct hl_unwind_input *input, struct hl_chain first,
				   struct hl_chain second)
{
	uint32_t shorter = HL_MIN(first.count, second.count), i = 0;
	while (i < shorter && first.words[i] == second.words[i])
		i++;
	if (i == first.count && i == second.count)
		return HL_CHAINS_SAME;
	if (i == 0 || i == shorter || hl_arch_has_link_register(input->arch))
		return HL_CHAINS_DIFFER;

	enum link in_first = check_link(input, first.words[i - 1], first.words[i]);
	enum link in_second = check_link(input, second.words[i - 1], second.words[i]);
	if (in_first == LINK_CALLS_IT && in_second == LINK_CALLS_ANOTHER)
		return HL_SECOND_IS_STALE;
	if (in_second == LINK_CALLS_IT && in_first == LINK_CALLS_ANOTHER)
		return HL_FIRST_IS_STALE;
	return HL_CHAINS_DIFFER;
}
