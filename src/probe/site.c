#include "probe/site.h"

#include <inttypes.h>

#include "probe/dies.h"
#include "probe/place/names.h"

Dwarf_Die *hl_site_function(const struct hl_site *site)
{
	for (size_t i = 0; i < site->scope_count; i++)
		if (hl_die_is_function(&site->scopes[i]))
			return &site->scopes[i];
	return NULL;
}

Dwarf_Die *hl_site_subprogram(const struct hl_site *site)
{
	for (size_t i = 0; i < site->scope_count; i++)
		if (dwarf_tag(&site->scopes[i]) == DW_TAG_subprogram)
			return &site->scopes[i];
	return NULL;
}

bool hl_site_move(struct hl_probe_target *target, struct hl_site *site, Dwarf_Addr vaddr)
{
	site->vaddr.v = vaddr;
	return (vaddr || target->kind == HL_PROBE_MODULE) &&
	       hl_image_offset(target->image, site->vaddr, &site->offset);
}

struct hl_error *hl_site_find_scopes_in_unit(struct hl_probe_target *target, struct hl_site *site,
					     Dwarf_Die *subprogram)
{
	struct hl_libdw_unit searched = site->unit;
	bool is_inside = subprogram && dwarf_haspc(subprogram, site->vaddr.v) == 1;
	if (is_inside)
		searched.root = *subprogram;
	HL_AUTO_VEC struct hl_libdw_scopes scopes = { 0 };
	HL_TRY(hl_libdw_scopes_at(&searched, site->vaddr, &scopes));
	site->scope_count = scopes.dies.count - !is_inside; /* the last is where the search began */
	site->scopes =
		hl_arena_copy(&target->arena, scopes.dies.items, site->scope_count * sizeof(Dwarf_Die));
	HL_TRY_ALLOC(site->scopes);
	return NULL;
}

struct hl_error *hl_site_find_scopes(struct hl_probe_target *target, struct hl_site *site)
{
	site->scope_count = 0;
	if (!target->dwarf)
		return NULL;
	HL_OWNED(hl_error) *error = hl_libdw_unit_at(target->dwarf, site->vaddr, &site->unit);
	if (error)
		return error->code == HL_NOT_FOUND ? NULL : HL_TAKE(error);
	return hl_site_find_scopes_in_unit(target, site, NULL);
}

void hl_site_narrow_to(struct hl_site *site, const Dwarf_Die *function)
{
	size_t innermost = 0;
	for (size_t i = 0; i < site->scope_count; i++) {
		if (site->scopes[i].addr == function->addr) {
			site->scopes += innermost;
			site->scope_count -= innermost;
			return;
		}
		if (hl_die_is_function(&site->scopes[i]))
			innermost = i + 1;
	}
}

const char *hl_site_label(struct hl_probe_target *target, const struct hl_site *site)
{
	struct hl_symbol symbol;
	if (!hl_image_symbol(target->image, site->offset, &symbol) || !symbol.name)
		return hl_arena_printf(&target->arena, "%#" PRIx64, site->vaddr.v);
	const char *name = hl_source_name(&target->arena, symbol.name);
	return name ? hl_arena_printf(&target->arena, "%s+%" PRIu64, name, site->offset.v - symbol.start.v)
		    : NULL;
}
