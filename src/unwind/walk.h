/* The state of one walk up a stack: the registers of the frame reached so far, and the memory to read. */
#pragma once

#include "binary/cfi/row.h"
#include "unwind/unwind.h"

struct hl_walk {
	const struct hl_unwind_input *input;
	const struct hl_arch *arch; /* that of the sampled program */
	uint64_t pc;
	uint64_t regs[HL_CFI_COLUMNS];
	uint64_t known; /* a bit for each of `regs` */
	uint64_t stack_start;

	bool pc_is_exact; /* it is not a return address */
	bool sp_is_lower_bound;
	bool is_doubtful;      /* a frame pointer was followed that may have skipped a caller */
	enum hl_stack_end end; /* why the last step failed */

	/* Compact rules restore only the registers that nearly always suffice, and note the others here. */
	uint64_t passed_over;
	bool needs_every_register;

	/* Of the return addresses in the sample's own bytes, how many were read, and how many in a row at
	 * the outer end were the same in `input->beyond`. */
	uint32_t sampled_count, agreeing_count;
	bool went_beyond;
};

/* False if the sample has no registers, or its CPU no table. */
bool hl_walk_start(struct hl_walk *walk, const struct hl_unwind_input *input);

/* HL_CFI_COLUMNS if the register has no column. */
static inline unsigned hl_column_of(unsigned dwarf)
{
	return dwarf == HL_NO_REG ? HL_CFI_COLUMNS : HL_MIN(dwarf, (unsigned)HL_CFI_HIGH_COLUMN);
}

static inline uint64_t hl_column_bit(unsigned column)
{
	return UINT64_C(1) << column;
}

/* Always false, so that a step can end with `return hl_walk_stop(...)`. */
static inline bool hl_walk_stop(struct hl_walk *walk, enum hl_stack_end end)
{
	walk->end = end;
	return false;
}

static inline bool hl_walk_knows(const struct hl_walk *walk, unsigned column)
{
	return walk->known & hl_column_bit(column);
}

static inline bool hl_walk_get(struct hl_walk *walk, unsigned column, uint64_t *value)
{
	if (HL_UNLIKELY(!hl_walk_knows(walk, column))) {
		walk->needs_every_register |= (walk->passed_over & hl_column_bit(column)) != 0;
		return hl_walk_stop(walk, HL_STACK_CUT_BAD_RULE);
	}
	*value = walk->regs[column];
	return true;
}

static inline void hl_walk_set(struct hl_walk *walk, unsigned column, uint64_t value)
{
	walk->regs[column] = value;
	walk->known |= hl_column_bit(column);
}

static inline uint64_t hl_walk_sp(const struct hl_walk *walk)
{
	return walk->regs[walk->arch->sp.dwarf];
}

/* Arithmetic wraps at the program's word size. */
static inline uint64_t hl_walk_wrap(const struct hl_walk *walk, uint64_t value)
{
	return walk->arch->word_size == 4 ? (uint32_t)value : value;
}

static inline bool hl_walk_read_from(const struct hl_walk *walk, struct hl_bytes bytes, uint64_t offset,
				     uint64_t *value)
{
	size_t size = walk->arch->word_size;
	if (HL_UNLIKELY(offset >= bytes.size || bytes.size - offset < size))
		return false;
	bool big_endian = walk->input->big_endian;
	*value = size == 4 ? hl_load_u32(bytes.data + offset, big_endian)
			   : hl_load_u64(bytes.data + offset, big_endian);
	return true;
}

bool hl_walk_read_beyond(struct hl_walk *walk, uint64_t address, uint64_t *value);
void hl_walk_compare_overlap(struct hl_walk *walk, uint64_t address, uint64_t value);

/* One word of the stack. */
static inline bool hl_walk_read(struct hl_walk *walk, uint64_t address, uint64_t *value)
{
	return HL_LIKELY(hl_walk_read_from(walk, walk->input->stack, address - walk->stack_start, value)) ||
	       hl_walk_read_beyond(walk, address, value);
}

static inline bool hl_walk_read_return_address(struct hl_walk *walk, uint64_t address, uint64_t *value)
{
	if (!hl_walk_read(walk, address, value))
		return false;
	if (HL_UNLIKELY(walk->input->beyond.bytes.size))
		hl_walk_compare_overlap(walk, address, *value);
	return true;
}

/* `image` is NULL unless code can lie at `address`. */
static inline struct hl_code_place hl_walk_locate(const struct hl_walk *walk, uint64_t address)
{
	return walk->input->locate(walk->input->context, (struct hl_addr){ address });
}
