#include "unwind/rules.h"

#include "base/map.h"
#include "binary/cfi/tables.h"
#include "unwind/runtimes.h"
#include "unwind/untabled.h"
#include "unwind/walk.h"

static uint64_t key_of(struct hl_rule_site site)
{
	return site.offset.v << 1 | site.is_exact;
}

static size_t slot_of(struct hl_rule_site site, size_t slots)
{
	return (size_t)hl_hash_u64(key_of(site) + ((uint64_t)(uintptr_t)site.image << 16)) & (slots - 1);
}

static enum hl_cfi_result read_row(struct hl_rule_site site, struct hl_cfi_row *row)
{
	struct hl_elf_vaddr vaddr;
	if (!hl_image_vaddr(site.image, site.offset, &vaddr))
		return HL_CFI_NOT_COVERED;
	struct hl_unwind_tables *tables = hl_image_unwind_tables(site.image);
	enum hl_cfi_result result = tables ? hl_unwind_tables_row(tables, vaddr, row) : HL_CFI_NOT_COVERED;
	if (result != HL_CFI_NOT_COVERED || hl_is_program_start(site) || hl_is_linker_code(site))
		return result;
	tables = hl_image_debug_unwind_tables(site.image);
	return tables ? hl_unwind_tables_row(tables, vaddr, row) : HL_CFI_NOT_COVERED;
}

const struct hl_cfi_row *hl_rules_row(struct hl_rules *rules, struct hl_rule_site site)
{
	struct hl_cached_row *cached = &rules->rows[slot_of(site, HL_CACHED_ROWS)];
	if (cached->image != site.image || cached->key != key_of(site)) {
		cached->key = key_of(site);
		cached->image = read_row(site, &cached->row) == HL_CFI_FOUND ? site.image : NULL;
	}
	return cached->image ? &cached->row : NULL;
}

struct hl_rule hl_rule_at_entry(const struct hl_arch *arch, int32_t pushed)
{
	int16_t call_pushed = hl_arch_has_link_register(arch) ? 0 : arch->word_size;
	return (struct hl_rule){ .kind = HL_RULE_COMPACT,
				 .base_column = arch->sp.dwarf,
				 .cfa_offset = arch->cfa_above_sp + call_pushed + pushed,
				 .return_offset = (int16_t)-call_pushed };
}

static bool compact_offset(const struct hl_cfi_rule *rule, int16_t *offset)
{
	*offset = rule->kind == HL_CFI_AT_OFFSET ? (int16_t)rule->offset : 0;
	return rule->kind == HL_CFI_SAME || (*offset && *offset == rule->offset);
}

static bool compact(const struct hl_arch *arch, const struct hl_cfi_row *row, struct hl_rule *out)
{
	const struct hl_cfi_rule *sp = &row->columns[arch->sp.dwarf];
	bool sp_is_usual = sp->kind == HL_CFI_SAME ||
			   (sp->kind == HL_CFI_IS_OFFSET && sp->offset == -arch->cfa_above_sp);
	out->base_column = row->cfa.column;
	out->cfa_offset = (int32_t)row->cfa.offset;
	if (row->is_signal_frame || !sp_is_usual || row->cfa.kind != HL_CFI_IS_REGISTER ||
	    out->cfa_offset != row->cfa.offset ||
	    !compact_offset(&row->columns[row->return_column], &out->return_offset) ||
	    !compact_offset(&row->columns[arch->fp.dwarf], &out->fp_offset))
		return false;

	for (unsigned column = 0; column < HL_CFI_COLUMNS; column++) {
		if (row->columns[column].kind != HL_CFI_SAME && column != arch->fp.dwarf)
			out->others_saved |= hl_column_bit(column);
	}
	return out->return_offset || row->return_column == hl_column_of(arch->link.dwarf);
}

static struct hl_rule rule_from_row(const struct hl_arch *arch, const struct hl_cfi_row *row)
{
	if (row->return_column >= HL_CFI_COLUMNS || row->cfa.kind == HL_CFI_SAME)
		return hl_rule_to_stop(HL_STACK_CUT_BAD_RULE);
	if (row->columns[row->return_column].kind == HL_CFI_UNDEFINED) /* how tables mark a thread's entry */
		return hl_rule_to_stop(HL_STACK_WHOLE);
	struct hl_rule rule = { .has_row = true, .is_signal_frame = row->is_signal_frame };
	rule.kind = compact(arch, row, &rule) ? HL_RULE_COMPACT : HL_RULE_ROW;
	return rule;
}

static bool is_sigreturn(const struct hl_sigreturn *sigreturn, struct hl_rule_site site)
{
	struct hl_file_off start = { site.offset.v + !site.is_exact };
	struct hl_bytes code = hl_image_code(site.image, start, sigreturn->code_size);
	return code.size && code.size == sigreturn->code_size &&
	       !memcmp(code.data, sigreturn->code, code.size);
}

static bool is_go(struct hl_rules *rules, struct hl_image *image)
{
	if (image != rules->latest_image) {
		rules->latest_image = image;
		rules->latest_is_go = hl_is_go(image);
	}
	return rules->latest_is_go;
}

static struct hl_rule make_rule(struct hl_rules *rules, const struct hl_arch *arch, struct hl_rule_site site)
{
	switch (hl_image_info(site.image)->kind) {
	case HL_IMAGE_ANONYMOUS:
		return (struct hl_rule){ .kind = HL_RULE_FRAME_POINTER };
	case HL_IMAGE_JITTED:
		break;
	case HL_IMAGE_FILE:
	case HL_IMAGE_VDSO:
		if (!hl_image_elf(site.image))
			return hl_rule_without_file(site);
		break;
	default:
		return hl_rule_to_stop(HL_STACK_CUT_NO_TABLES);
	}
	for (size_t i = 0; i < HL_COUNT_OF(arch->sigreturns) && arch->sigreturns[i].code; i++) {
		if (is_sigreturn(&arch->sigreturns[i], site))
			return (struct hl_rule){ .kind = HL_RULE_SIGRETURN,
						 .sigreturn_index = (uint8_t)i,
						 .is_signal_frame = true };
	}
	/* As with a signal frame, no call precedes the address. */
	if (hl_is_coroutine_entry(arch, site))
		return (struct hl_rule){ .kind = HL_RULE_STOP,
					 .end = HL_STACK_WHOLE,
					 .is_signal_frame = true };
	enum hl_stack_end end;
	if (is_go(rules, site.image) && hl_go_stack_ends_at(site, &end))
		return hl_rule_to_stop(end);

	struct hl_cfi_row row;
	switch (read_row(site, &row)) {
	case HL_CFI_FOUND:
		return rule_from_row(arch, &row);
	case HL_CFI_DAMAGED:
		return hl_rule_to_stop(HL_STACK_CUT_BAD_RULE);
	default:
		return hl_rule_without_tables(arch, site);
	}
}

const struct hl_rule *hl_rules_find(struct hl_rules *rules, const struct hl_arch *arch,
				    struct hl_rule_site site)
{
	struct hl_cached_rule *cached = &rules->rules[slot_of(site, HL_CACHED_RULES)];
	if (HL_UNLIKELY(cached->image != site.image || cached->key != key_of(site)))
		*cached = (struct hl_cached_rule){ site.image, key_of(site), make_rule(rules, arch, site) };
	return &cached->rule;
}
