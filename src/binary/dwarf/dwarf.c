#include "binary/dwarf/dwarf.h"

#include <elfutils/libdw.h>

#include "base/text.h"
#include "binary/dwarf/companions.h"
#include "binary/dwarf/lines.h"
#include "binary/dwarf/private.h"
#include "binary/dwarf/scopes.h"

/* A debug file keeps the headers of the sections whose bytes it lacks. */
static bool survey_code(struct hl_dwarf *dwarf, const struct hl_elf *elf)
{
	uint64_t lowest = UINT64_MAX;
	hl_elf_foreach_header (header, elf) {
		if (header->flags & SHF_EXECINSTR)
			lowest = HL_MIN(lowest, header->vaddr.v);
		if (hl_starts_with(header->name, ".plt") &&
		    !hl_spans_add(&dwarf->stubs, header->vaddr.v, header->vaddr.v + header->size, 0))
			return false;
	}
	dwarf->context.lowest_code = lowest == UINT64_MAX ? 0 : lowest;
	return hl_spans_finish(&dwarf->stubs, HL_LOWER_VALUE_WINS);
}

struct hl_error *hl_dwarf_open(struct hl_elf *elf, struct hl_dwarf **out)
{
	*out = NULL;
	if (!hl_elf_has_dwarf(elf))
		return NULL;
	HL_OWNED(hl_dwarf) *dwarf = calloc(1, sizeof *dwarf);
	HL_TRY_ALLOC(dwarf);
	HL_TRY_ALLOC(survey_code(dwarf, elf));
	HL_TRY_ALLOC(dwarf->file = hl_dwarf_file_create(&dwarf->context, elf));
	*out = HL_TAKE(dwarf);
	return NULL;
}

void hl_dwarf_destroy(struct hl_dwarf *dwarf)
{
	if (!dwarf)
		return;
	dwarf_end(dwarf->handle);
	dwarf_end(dwarf->shared_handle);
	hl_vec_deinit(&dwarf->frames);
	hl_spans_deinit(&dwarf->stubs);
	hl_unit_index_deinit(&dwarf->index);
	hl_dwarf_file_destroy(dwarf->file);
	hl_interner_deinit(&dwarf->context.strings);
	hl_error_destroy(dwarf->context.problem);
	free(dwarf);
}

void hl_dwarf_set_search(struct hl_dwarf *dwarf, const struct hl_dwarf_search *search)
{
	dwarf->context.search = *search;
}

const struct hl_error *hl_dwarf_problem(const struct hl_dwarf *dwarf)
{
	return dwarf->context.problem;
}

/* A skeleton keeps the lines, and may have a copy of the inlined calls for when its other half is gone. */
static void decode(struct hl_dwarf_unit *unit)
{
	struct hl_dwarf_unit *full = (unit->split_name ? hl_dwarf_split_unit(unit) : NULL) ?: unit;
	unit->scopes = hl_scopes_create(full);
	hl_unit_unload(full);
	hl_unit_unload(unit);
	unit->lines = hl_line_table_create(unit);
	unit->is_decoded = true;
}

static bool collect_frames(struct hl_dwarf *dwarf, struct hl_dwarf_unit *unit, uint64_t address)
{
	struct hl_source_frame frame = { 0 };
	bool has_line = unit->lines && hl_line_table_find(unit->lines, address, &frame);
	struct hl_scope *scope = unit->scopes ? hl_scopes_innermost(unit->scopes, address) : NULL;
	if (!scope)
		return !has_line || hl_vec_push(&dwarf->frames, frame);
	for (; scope; scope = hl_scope_caller(unit->scopes, scope)) {
		frame.function = hl_scope_name(unit->scopes, scope);
		if (!hl_vec_push(&dwarf->frames, frame))
			return false;
		frame.file = unit->lines ? hl_line_table_path(unit->lines, scope->call_file) : NULL;
		frame.line = scope->call_line;
		frame.column = scope->call_column;
	}
	return true;
}

struct hl_source_frames hl_dwarf_frames(struct hl_dwarf *dwarf, struct hl_elf_vaddr vaddr)
{
	dwarf->frames.count = 0;
	/* The linker's stubs have no source, and a miss would make the index read all of .debug_info. */
	if (hl_spans_find(&dwarf->stubs, vaddr.v) != HL_NO_ID)
		return (struct hl_source_frames){ 0 };
	struct hl_dwarf_unit *unit = hl_unit_index_find(&dwarf->index, dwarf->file, vaddr.v);
	if (unit && !unit->is_decoded)
		decode(unit);
	if (!unit || !hl_dwarf_fits(dwarf->file, collect_frames(dwarf, unit, vaddr.v)))
		return (struct hl_source_frames){ 0 };
	return (struct hl_source_frames){ dwarf->frames.items, dwarf->frames.count };
}

struct hl_error *hl_dwarf_each_companion(const struct hl_dwarf *dwarf,
					 struct hl_error *(*visit)(void *context, const struct hl_elf *elf,
								   const char *split_name),
					 void *context)
{
	hl_vec_foreach (companion, &dwarf->file->companions)
		if (*companion == dwarf->file->shared || (*companion)->split_name)
			HL_TRY(visit(context, (*companion)->elf, (*companion)->split_name));
	return NULL;
}
