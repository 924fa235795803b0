#include "probe/place/prologue.h"

#include "base/text.h"
#include "probe/dies.h"

static bool has_location_list(Dwarf_Die *function)
{
	Dwarf_Attribute location;
	hl_die_foreach_child(child, function) if (dwarf_attr(child, DW_AT_location, &location) &&
						  !hl_attribute_is_expression(&location)) return true;
	return false;
}

/* gcc lists its options, and the last -O counts. */
static bool has_optimising_option(const char *producer)
{
	const char *last = NULL;
	for (const char *at = producer; (at = strstr(at, " -O")); at++)
		last = at;
	return last && !hl_starts_with(last, " -O0");
}

bool hl_site_is_optimised(const struct hl_site *site)
{
	Dwarf_Die *function = hl_site_subprogram(site), root = site->unit.root;
	if (!function || has_location_list(function))
		return true;
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(&root, DW_AT_producer, &attribute));
	if (producer && hl_starts_with(producer, "GNU "))
		return has_optimising_option(producer);
	/* LLVM describes calls only when it optimises. */
	return dwarf_hasattr(function, DW_AT_call_all_calls) ||
	       dwarf_hasattr(function, DW_AT_GNU_all_call_sites);
}

bool hl_site_is_at_entry(const struct hl_site *site)
{
	Dwarf_Die *function = hl_site_subprogram(site);
	Dwarf_Addr entry;
	return function && hl_die_entry(function, &entry) && entry == site->vaddr.v;
}

/* LLVM marks the row. In gcc's tables it is the second address. The entry if neither is there. */
static Dwarf_Addr prologue_end(const struct hl_site *site, Dwarf_Die *function, Dwarf_Addr entry)
{
	Dwarf_Die skeleton = site->unit.skeleton;
	Dwarf_Lines *table;
	size_t count;
	Dwarf_Addr second = entry;
	if (dwarf_getsrclines(&skeleton, &table, &count) != 0)
		return entry;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(table, i);
		Dwarf_Addr address;
		bool is_marked;
		if (dwarf_lineaddr(row, &address) != 0 || address < entry)
			continue;
		if (dwarf_haspc(function, address) != 1)
			break;
		if (dwarf_lineprologueend(row, &is_marked) == 0 && is_marked)
			return address;
		if (second == entry)
			second = address;
	}
	return second;
}

bool hl_site_is_in_prologue(const struct hl_site *site)
{
	Dwarf_Die *function = hl_site_subprogram(site);
	Dwarf_Addr entry;
	return function && hl_die_entry(function, &entry) && site->vaddr.v >= entry &&
	       site->vaddr.v < prologue_end(site, function, entry);
}

void hl_site_pass_prologue(struct hl_probe_target *target, struct hl_site *site)
{
	if (!hl_site_is_at_entry(site) || hl_site_is_optimised(site))
		return;
	struct hl_site moved = *site;
	if (hl_site_move(target, &moved, prologue_end(site, hl_site_subprogram(site), site->vaddr.v)))
		*site = moved;
}
