/* The index is sorted pairs of words: a function's address, then either its instructions or the address
 * of a longer entry in .ARM.extab. The instructions undo the prologue by moving a virtual stack pointer
 * and popping registers. See "Exception Handling ABI for the Arm Architecture", sections 6 to 10. */
#include "binary/cfi/exidx.h"

enum {
	ENTRY_SIZE = 8,
	CANNOT_UNWIND = 1,
	MAX_INSTRUCTIONS = 3 + 4 * UINT8_MAX,
	FINISH = 0xb0,
	SP = 13,
	LR = 14,
	PC = 15,
};

#define IS_INLINE UINT32_C(0x80000000)

struct instructions {
	uint8_t bytes[MAX_INSTRUCTIONS];
	size_t count;
};

/* The address that a signed 31-bit offset at `place` points to. */
static uint32_t relative_address(uint64_t place, uint32_t word)
{
	return (uint32_t)place + (uint32_t)((int32_t)(word << 1) >> 1);
}

/* How many entries start at or before `vaddr`. */
static size_t count_entries_up_to(struct hl_elf_section index, bool big_endian, uint64_t vaddr)
{
	size_t low = 0;
	for (size_t high = index.bytes.size / ENTRY_SIZE; low < high;) {
		size_t middle = low + (high - low) / 2;
		uint32_t word = hl_load_u32(index.bytes.data + middle * ENTRY_SIZE, big_endian);
		if ((relative_address(index.vaddr.v + middle * ENTRY_SIZE, word) & ~1u) <= vaddr)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void append_low_bytes(struct instructions *out, uint32_t word, unsigned count)
{
	while (count--)
		out->bytes[out->count++] = (uint8_t)(word >> 8 * count);
}

/* The first word says how many of its bytes are instructions, and how many more words follow. */
static bool gather(struct hl_cursor words, struct instructions *out)
{
	uint32_t word = hl_read_u32(&words);
	unsigned more = 0;
	out->count = 0;
	if (!(word & IS_INLINE)) { /* a personality routine's address; GNU's put this word after it */
		word = hl_read_u32(&words);
		more = word >> 24;
		append_low_bytes(out, word, 3);
	} else if (word >> 24 == 0x80) {
		append_low_bytes(out, word, 3);
	} else {
		more = word >> 16 & 0xff;
		append_low_bytes(out, word, 2);
	}
	while (more--)
		append_low_bytes(out, hl_read_u32(&words), 4);
	return !words.overrun;
}

/* While the instructions run, the row's frame address is the virtual stack pointer. */
static void move_stack_pointer(struct hl_cfi_row *row, int64_t distance)
{
	row->cfa.offset += distance;
	for (unsigned reg = 0; reg <= PC; reg++)
		row->columns[reg].offset -= distance;
}

static bool pop(struct hl_cfi_row *row, unsigned registers)
{
	for (unsigned reg = 0; reg <= PC; reg++) {
		if (registers >> reg & 1) {
			row->columns[reg] = (struct hl_cfi_rule){ .kind = HL_CFI_AT_OFFSET };
			move_stack_pointer(row, 4);
		}
	}
	return registers != 0;
}

static bool take_stack_pointer_from(struct hl_cfi_row *row, uint8_t reg)
{
	for (unsigned other = 0; other <= PC; other++) {
		if (row->columns[other].kind != HL_CFI_SAME)
			return false; /* a row has one base for all its saved registers */
	}
	row->cfa = (struct hl_cfi_rule){ .kind = HL_CFI_IS_REGISTER, .column = reg };
	return true;
}

/* The bytes that an instruction skips: locals, or registers of a coprocessor. Zero if it is unknown. */
static int64_t read_distance(uint8_t operation, struct hl_cursor *code)
{
	if (operation < 0x40)
		return 4 * operation + 4;
	if (operation < 0x80)
		return -4 * (operation & 0x3f) - 4;
	if (operation == 0xb2)
		return 0x204 + 4 * (int64_t)(uint32_t)hl_read_uleb(code);
	if (operation == 0xb3)
		return 8 * (hl_read_u8(code) & 0xf) + 12;
	if (operation >= 0xb8 && operation <= 0xbf)
		return 8 * (operation & 7) + 12;
	if (operation == 0xc6 || operation == 0xc8 || operation == 0xc9)
		return 8 * (hl_read_u8(code) & 0xf) + 8;
	if (operation == 0xc7)
		return INT64_C(4) * __builtin_popcount(hl_read_u8(code));
	if ((operation >= 0xc0 && operation <= 0xc5) || (operation >= 0xd0 && operation <= 0xd7))
		return 8 * (operation & 7) + 8;
	return 0;
}

static bool execute(uint8_t operation, struct hl_cursor *code, struct hl_cfi_row *row)
{
	unsigned low = operation & 0xf;
	if (operation >> 4 == 0x8) /* any of r4 to r15 */
		return pop(row, (low << 8 | hl_read_u8(code)) << 4);
	if (operation >> 4 == 0x9)
		return take_stack_pointer_from(row, (uint8_t)low);
	if (operation >> 4 == 0xa) /* a run from r4, and perhaps lr */
		return pop(row, ((2u << (low & 7)) - 1) << 4 | (low >> 3) << LR);
	if (operation == 0xb1) /* any of r0 to r3 */
		return pop(row, hl_read_u8(code) & 0xf);
	int64_t distance = read_distance(operation, code);
	move_stack_pointer(row, distance);
	return distance != 0;
}

static bool run(const struct instructions *instructions, struct hl_cfi_row *row)
{
	*row = (struct hl_cfi_row){ .cfa = { .kind = HL_CFI_IS_REGISTER, .column = SP } };
	struct hl_cursor code = hl_cursor_over(instructions->bytes, instructions->count, false);
	for (uint8_t operation; code.left && (operation = hl_read_u8(&code)) != FINISH;) {
		if (!execute(operation, &code, row))
			return false;
	}
	bool pops_pc = row->columns[PC].kind != HL_CFI_SAME;
	row->return_column = pops_pc ? PC : LR;
	row->is_signal_frame = pops_pc && row->columns[SP].kind != HL_CFI_SAME;
	return !code.overrun;
}

enum hl_cfi_result hl_exidx_row(const struct hl_elf *elf, struct hl_elf_section index,
				struct hl_elf_vaddr vaddr, struct hl_cfi_row *out)
{
	bool big_endian = hl_elf_info(elf)->big_endian;
	size_t count = count_entries_up_to(index, big_endian, vaddr.v);
	if (!count)
		return HL_CFI_NOT_COVERED;
	size_t place = count * ENTRY_SIZE - sizeof(uint32_t);
	struct hl_bytes entry = { index.bytes.data + place, sizeof(uint32_t) };
	uint32_t word = hl_load_u32(entry.data, big_endian);
	if (word == CANNOT_UNWIND) /* also what linkers write for code that came with no entry */
		return HL_CFI_NOT_COVERED;
	if (!(word & IS_INLINE))
		entry = hl_elf_bytes_at(
			elf, (struct hl_elf_vaddr){ relative_address(index.vaddr.v + place, word) });

	struct instructions instructions;
	bool is_sound = gather(hl_cursor_over(entry.data, entry.size, big_endian), &instructions) &&
			run(&instructions, out);
	return is_sound ? HL_CFI_FOUND : HL_CFI_DAMAGED;
}
