#pragma once

#include "probe/target.h"

/* One instruction that a place stands for. What it points to belongs to the target. */
struct hl_site {
	struct hl_file_off offset; /* in the target's image */
	struct hl_elf_vaddr vaddr;
	const char *function; /* as in the source */
	uint32_t line;	      /* the line that is about to run; 0 if unknown */
	bool is_inlined;      /* the start of an inlined copy */
	bool is_return;

	/* The blocks, inlined calls and function around it, innermost first. None without DWARF. */
	Dwarf_Die *scopes;
	size_t scope_count;
	struct hl_libdw_unit unit;

	/* For an SDT marker; `provider` is NULL otherwise. */
	const char *provider, *marker, *operands;
	struct hl_file_off semaphore; /* 0 if it has none */
};

struct hl_sites {
	HL_VEC(struct hl_site) all;
};

/* The function in whose source the site lies, which may be an inlined copy. NULL without DWARF. */
Dwarf_Die *hl_site_function(const struct hl_site *site);
/* The function whose frame is in use. NULL without DWARF. */
Dwarf_Die *hl_site_subprogram(const struct hl_site *site);

/* Sets the address. False if no code is there, as for a function that the linker discarded. */
bool hl_site_move(struct hl_probe_target *target, struct hl_site *site, Dwarf_Addr vaddr);
/* Sets the unit and the scopes from the address. It is no error if DWARF does not cover it. */
struct hl_error *hl_site_find_scopes(struct hl_probe_target *target, struct hl_site *site) HL_MUST_USE;
/* The same where `site->unit` is known. It is much quicker if the address is in `subprogram`, which may be
 * NULL. */
struct hl_error *hl_site_find_scopes_in_unit(struct hl_probe_target *target, struct hl_site *site,
					     Dwarf_Die *subprogram) HL_MUST_USE;
/* Drops the scopes inside `function`, as calls inlined there can begin at the same address. */
void hl_site_narrow_to(struct hl_site *site, const Dwarf_Die *function);
/* "main+12", by the symbol around it. NULL if memory runs out. */
const char *hl_site_label(struct hl_probe_target *target, const struct hl_site *site);
