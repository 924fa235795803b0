#include "binary/cfi/tables.h"

#include <dwarf.h>

#include "base/vec.h"
#include "binary/cfi/entry.h"
#include "binary/cfi/exidx.h"

/* Every linker writes .eh_frame_hdr as pairs of 32-bit distances from its own start: to a function, and
 * to that function's FDE. */
enum { LINKED_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4, LINKED_PAIR_SIZE = 8 };

struct linked_index {
	const uint8_t *pairs;
	size_t count;
	uint64_t base;
};

struct located_fde {
	uint64_t start;
	size_t offset;
};

/* One section of FDEs, with the linker's index or else our own. */
struct frame_table {
	struct hl_cfi_section section;
	struct linked_index linked;
	HL_VEC(struct located_fde) own;
	bool is_ready;
};

struct hl_unwind_tables {
	struct hl_elf *elf; /* NULL for a JIT's */
	struct frame_table eh_frame, debug_frame;
	struct hl_elf_section exidx;
};

static int compare_starts(const void *a, const void *b)
{
	return HL_COMPARE(((const struct located_fde *)a)->start, ((const struct located_fde *)b)->start);
}

/* If memory runs out, the functions that are left out have no tables. */
static void build_index(struct frame_table *table, bool was_linked)
{
	for (size_t offset = 0, next; offset < table->section.contents.bytes.size; offset = next) {
		struct hl_fde fde;
		if (!hl_cfi_read_fde(&table->section, offset, &next, &fde) || !fde.size)
			continue;
		bool was_discarded = was_linked && fde.start == 0;
		if (!was_discarded && !hl_vec_push(&table->own, (struct located_fde){ fde.start, offset }))
			break;
	}
	hl_vec_sort(&table->own, compare_starts);
}

static void read_linked_index(struct hl_elf *elf, struct frame_table *table)
{
	struct hl_cfi_section header = table->section;
	if (!hl_elf_segment(elf, PT_GNU_EH_FRAME, &header.contents))
		return;
	struct hl_cursor cursor =
		hl_cursor_over(header.contents.bytes.data, header.contents.bytes.size, header.big_endian);
	uint8_t version = hl_read_u8(&cursor);
	uint8_t pointer_encoding = hl_read_u8(&cursor);
	uint8_t count_encoding = hl_read_u8(&cursor);
	uint8_t pair_encoding = hl_read_u8(&cursor);
	struct hl_elf_vaddr eh_frame = { hl_cfi_read_address(&header, &cursor, pointer_encoding) };
	if (version != 1 || cursor.overrun)
		return;
	if (!table->section.contents.bytes.size) /* the file has no section headers */
		table->section.contents = (struct hl_elf_section){ hl_elf_bytes_at(elf, eh_frame), eh_frame };

	uint64_t count = hl_cfi_read_address(&header, &cursor, count_encoding);
	const uint8_t *pairs = hl_read_array(&cursor, count, LINKED_PAIR_SIZE);
	if (!cursor.overrun && count && pair_encoding == LINKED_ENCODING) {
		table->linked = (struct linked_index){ pairs, (size_t)count, header.contents.vaddr.v };
		table->is_ready = true;
	}
}

static uint64_t linked_address(const struct frame_table *table, size_t pair, size_t half)
{
	const uint8_t *at = table->linked.pairs + pair * LINKED_PAIR_SIZE + half * sizeof(int32_t);
	return table->linked.base + (uint64_t)(int32_t)hl_load_u32(at, table->section.big_endian);
}

/* The offset of the last FDE that starts at or before `vaddr`. */
static bool find_candidate(const struct frame_table *table, uint64_t vaddr, size_t *offset)
{
	size_t low = hl_count_at_most(table->own.items, table->own.count, start, vaddr);
	if (low) {
		*offset = table->own.items[low - 1].offset;
		return true;
	}
	const uint8_t(*pairs)[LINKED_PAIR_SIZE] = (const void *)table->linked.pairs;
	low = hl_partition_point(pairs, table->linked.count, pair, linked_address(table, pair, 0) <= vaddr);
	if (low)
		*offset = (size_t)(linked_address(table, low - 1, 1) - table->section.contents.vaddr.v);
	return low != 0;
}

static enum hl_cfi_result find_in(struct hl_unwind_tables *tables, struct frame_table *table, uint64_t vaddr,
				  struct hl_fde *out)
{
	if (!table->is_ready) {
		/* Fetched only now, as it may have to be decompressed. */
		if (table->section.is_debug_frame && tables->elf)
			hl_elf_section(tables->elf, ".debug_frame", &table->section.contents);
		build_index(table, tables->elf != NULL);
		table->is_ready = true;
	}
	size_t offset, next;
	if (!find_candidate(table, vaddr, &offset))
		return HL_CFI_NOT_COVERED;
	if (!hl_cfi_read_fde(&table->section, offset, &next, out))
		return HL_CFI_DAMAGED;
	return vaddr - out->start < out->size ? HL_CFI_FOUND : HL_CFI_NOT_COVERED;
}

static enum hl_cfi_result find_fde(struct hl_unwind_tables *tables, struct hl_elf_vaddr vaddr,
				   const struct hl_cfi_section **section, struct hl_fde *out)
{
	*section = &tables->eh_frame.section;
	enum hl_cfi_result result = find_in(tables, &tables->eh_frame, vaddr.v, out);
	if (result != HL_CFI_NOT_COVERED)
		return result;
	*section = &tables->debug_frame.section;
	return find_in(tables, &tables->debug_frame, vaddr.v, out);
}

bool hl_unwind_tables_entry(struct hl_unwind_tables *tables, struct hl_elf_vaddr vaddr,
			    struct hl_unwind_entry *out)
{
	const struct hl_cfi_section *section;
	struct hl_fde fde;
	if (find_fde(tables, vaddr, &section, &fde) != HL_CFI_FOUND)
		return false;
	*out = (struct hl_unwind_entry){ { fde.start }, { fde.start + fde.size }, fde.cie.is_signal_frame };
	return out->start.v < out->end.v;
}

enum hl_cfi_result hl_unwind_tables_row(struct hl_unwind_tables *tables, struct hl_elf_vaddr vaddr,
					struct hl_cfi_row *out)
{
	const struct hl_cfi_section *section;
	struct hl_fde fde;
	enum hl_cfi_result result = find_fde(tables, vaddr, &section, &fde);
	if (result == HL_CFI_FOUND)
		return hl_fde_row(section, &fde, vaddr, out) ? HL_CFI_FOUND : HL_CFI_DAMAGED;
	if (result == HL_CFI_NOT_COVERED && tables->exidx.bytes.size)
		return hl_exidx_row(tables->elf, tables->exidx, vaddr, out);
	return result;
}

struct hl_error *hl_unwind_tables_from_eh_frame(const struct hl_elf_info *target,
						struct hl_elf_section eh_frame, struct hl_unwind_tables **out)
{
	struct hl_unwind_tables *tables = calloc(1, sizeof *tables);
	HL_TRY_ALLOC(tables);
	struct hl_cfi_section empty = { .word_size = target->word_size, .big_endian = target->big_endian };
	tables->eh_frame.section = empty;
	tables->eh_frame.section.contents = eh_frame;
	tables->debug_frame.section = empty;
	tables->debug_frame.section.is_debug_frame = true;
	*out = tables;
	return NULL;
}

struct hl_error *hl_unwind_tables_from_elf(struct hl_elf *elf, struct hl_unwind_tables **out)
{
	const struct hl_elf_info *info = hl_elf_info(elf);
	*out = NULL;
	if (info->type == ET_REL) /* its addresses are yet to be filled in */
		return NULL;
	HL_OWNED(hl_unwind_tables) *tables = NULL;
	HL_TRY(hl_unwind_tables_from_eh_frame(info, (struct hl_elf_section){ 0 }, &tables));
	tables->elf = elf;
	if (!hl_elf_is_debug_only(elf)) {
		hl_elf_section(elf, ".eh_frame", &tables->eh_frame.section.contents);
		read_linked_index(elf, &tables->eh_frame);
		if (info->machine == EM_ARM)
			hl_elf_segment(elf, PT_ARM_EXIDX, &tables->exidx);
	}
	if (tables->eh_frame.section.contents.bytes.size || tables->exidx.bytes.size ||
	    hl_elf_has_section(elf, ".debug_frame"))
		*out = HL_TAKE(tables);
	return NULL;
}

void hl_unwind_tables_destroy(struct hl_unwind_tables *tables)
{
	if (!tables)
		return;
	hl_vec_deinit(&tables->eh_frame.own);
	hl_vec_deinit(&tables->debug_frame.own);
	free(tables);
}
