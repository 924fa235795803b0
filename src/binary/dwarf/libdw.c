#include "binary/dwarf/libdw.h"

#include <inttypes.h>

#include "base/text.h"
#include "binary/dwarf/companions.h"
#include "binary/dwarf/private.h"

/* How deep namespaces, classes, blocks and inlined calls may nest. */
enum { MAX_NESTING = 1024 };

static Dwarf *begin(struct hl_dwarf_file *file)
{
	/* An older libdw cannot inflate zstd, so it is given the sections ready. */
	hl_elf_foreach_header (header, file->elf)
		if (hl_starts_with(header->name, ".debug_"))
			hl_elf_section_bytes(file->elf, header);
	Dwarf *handle = dwarf_begin_elf(hl_elf_handle(file->elf), DWARF_C_READ, NULL);
	if (!handle)
		hl_dwarf_note(file->context, hl_error_new(HL_CORRUPT, "%s: %s", hl_elf_info(file->elf)->path,
							  dwarf_errmsg(-1)));
	return handle;
}

Dwarf *hl_dwarf_handle(struct hl_dwarf *dwarf)
{
	if (dwarf->tried_handle)
		return dwarf->handle;
	dwarf->tried_handle = true;

	/* Left to itself, libdw would take whatever file has the shared one's name. */
	struct hl_dwarf_file *shared = hl_dwarf_shared_file(dwarf->file);
	dwarf->shared_handle = shared ? begin(shared) : NULL;
	if (!dwarf->shared_handle && hl_elf_has_section(dwarf->file->elf, ".gnu_debugaltlink"))
		return NULL;
	dwarf->handle = begin(dwarf->file);
	if (dwarf->handle && dwarf->shared_handle)
		dwarf_setalt(dwarf->handle, dwarf->shared_handle);
	return dwarf->handle;
}

static struct hl_error *explain_missing_half(struct hl_dwarf *dwarf, Dwarf_Die *skeleton)
{
	struct hl_dwarf_unit *ours = hl_dwarf_unit_at(dwarf->file, dwarf_dieoffset(skeleton));
	if (!ours || !ours->split_name)
		return hl_error_new(HL_NOT_FOUND, "a skeleton unit names no split debug file");
	struct hl_dwarf_unit *half = hl_dwarf_split_unit(ours);
	if (half && half->file == dwarf->file->package)
		return hl_error_new(HL_NOT_FOUND,
				    "libdw could not read %s: .dwp files need elfutils 0.191 or later",
				    hl_elf_info(half->file->elf)->path);
	return hl_error_new(HL_NOT_FOUND, "the split debug file %s is missing, or is from another build",
			    ours->split_name);
}

static struct hl_error *resolve(struct hl_dwarf *dwarf, Dwarf_CU *cu, struct hl_libdw_unit *out)
{
	uint8_t type;
	if (dwarf_cu_info(cu, NULL, &type, &out->skeleton, &out->root, NULL, NULL, NULL) != 0)
		return hl_error_new(HL_NOT_FOUND, "reading a unit: %s", dwarf_errmsg(-1));
	if (type != DW_UT_skeleton)
		out->root = out->skeleton;
	return out->root.addr ? NULL : explain_missing_half(dwarf, &out->skeleton);
}

struct hl_error *hl_libdw_unit_at(struct hl_dwarf *dwarf, struct hl_elf_vaddr vaddr,
				  struct hl_libdw_unit *out)
{
	Dwarf *handle = hl_dwarf_handle(dwarf);
	if (!handle)
		return hl_error_new(HL_NOT_FOUND, "%s",
				    dwarf->context.problem ? dwarf->context.problem->message
							   : "the debug information cannot be read");
	struct hl_dwarf_unit *unit = hl_unit_index_find(&dwarf->index, dwarf->file, vaddr.v);
	Dwarf_Die root;
	if (!unit || !dwarf_offdie(handle, unit->offset + unit->root_offset, &root))
		return hl_error_new(HL_NOT_FOUND, "no debug information covers address 0x%" PRIx64, vaddr.v);
	return resolve(dwarf, root.cu, out);
}

bool hl_libdw_next_unit(struct hl_dwarf *dwarf, Dwarf_CU **position, struct hl_libdw_unit *out)
{
	Dwarf *handle = hl_dwarf_handle(dwarf);
	uint8_t type;
	while (handle && dwarf_get_units(handle, *position, position, NULL, &type, NULL, NULL) == 0) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		struct hl_error *error = resolve(dwarf, *position, out);
		if (!error)
			return true;
		hl_dwarf_note(&dwarf->context, error);
	}
	return false;
}

static bool has_code(int tag)
{
	return tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block;
}

/* Adds the scopes under `parent` that hold the address, innermost first. Every branch is searched, as a
 * function may lie in a namespace, a class or a function that does not hold the address. */
static struct hl_error *find_scopes(Dwarf_Die *parent, Dwarf_Addr address, unsigned depth,
				    struct hl_libdw_scopes *scopes)
{
	if (depth > MAX_NESTING)
		return hl_error_new(HL_LIMIT, "debug entries nest deeper than the limit of %d", MAX_NESTING);
	Dwarf_Die child;
	for (int status = dwarf_child(parent, &child); status == 0 && !scopes->dies.count;
	     status = dwarf_siblingof(&child, &child)) {
		HL_TRY(find_scopes(&child, address, depth + 1, scopes));
		if (!has_code(dwarf_tag(&child)))
			continue;
		bool is_wanted = scopes->dies.count
					 ? dwarf_tag(&hl_vec_last(&scopes->dies)) != DW_TAG_subprogram
					 : dwarf_haspc(&child, address) > 0;
		if (is_wanted)
			HL_TRY_ALLOC(hl_vec_push(&scopes->dies, child));
	}
	return NULL;
}

struct hl_error *hl_libdw_scopes_at(struct hl_libdw_unit *unit, struct hl_elf_vaddr vaddr,
				    struct hl_libdw_scopes *scopes)
{
	scopes->dies.count = 0;
	HL_TRY(find_scopes(&unit->root, vaddr.v, 0, scopes));
	HL_TRY_ALLOC(hl_vec_push(&scopes->dies, unit->root));
	return NULL;
}
