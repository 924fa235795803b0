#include "binary/elf/vdso.h"

enum { SHORT_JUMP = 0xeb, NEAR_JUMP = 0xe9 };

/* False unless the function is one jump and nothing more. */
static bool find_target(const struct hl_elf *vdso, const struct hl_table_symbol *function, uint64_t *target)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	struct hl_bytes bytes = hl_elf_bytes_at(vdso, (struct hl_elf_vaddr){ function->start });
	struct hl_cursor code = hl_cursor_over(bytes.data, HL_MIN(bytes.size, function->size), false);
	if (code.left >= sizeof endbr64 && memcmp(code.at, endbr64, sizeof endbr64) == 0)
		hl_read_bytes(&code, sizeof endbr64);
	uint8_t opcode = hl_read_u8(&code);
	int64_t distance = opcode == SHORT_JUMP ? (int8_t)hl_read_u8(&code) : (int32_t)hl_read_u32(&code);
	*target = function->start + function->size + (uint64_t)distance;
	return (opcode == SHORT_JUMP || opcode == NEAR_JUMP) && !code.left && !code.overrun;
}

struct hl_error *hl_vdso_name_bodies(const struct hl_elf *vdso, struct hl_symbols *functions)
{
	size_t count = hl_elf_info(vdso)->machine == EM_X86_64 ? functions->all.count : 0;
	for (size_t i = 0; i < count; i++) {
		struct hl_table_symbol body = functions->all.items[i];
		if (!find_target(vdso, &functions->all.items[i], &body.start))
			continue;
		body.size = (uint32_t)hl_elf_bytes_at(vdso, (struct hl_elf_vaddr){ body.start }).size;
		body.is_label = true;
		HL_TRY_ALLOC(hl_vec_push(&functions->all, body));
	}
	return NULL;
}
