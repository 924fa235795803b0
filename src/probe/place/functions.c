/* A function must be hit once for each call. Compilers make that harder than it sounds: they inline it, clone
 * it (f.constprop.0), move its rare paths away (f.cold), and split its head from its body (f.part.0). Copies
 * and clones are entered in place of the function, so they get probes. The other two are entered from it. */
#include "probe/place/functions.h"

#include "base/map.h"
#include "base/text.h"
#include "binary/demangle.h"
#include "probe/dies.h"
#include "probe/place/names.h"

struct search {
	struct hl_probe_target *target;
	const struct hl_place_spec *place;
	struct hl_sites *sites;
	HL_MAP(bool) taken; /* by offset */
	bool saw_ifunc;
	struct hl_error *error; /* from a visit of the symbols */

	struct hl_libdw_unit unit;
	bool unit_is_c;
	Dwarf_Die path[HL_MAX_DIE_DEPTH]; /* the scopes around the current entry, outermost first */
	size_t path_length;
};

static bool is_entered_by_calls(const char *symbol)
{
	return !strstr(symbol, ".cold") && !strstr(symbol, ".part.") && !hl_ends_with(symbol, "@plt");
}

/* gcc may inline f.part.0 back into f. That copy of f claims to be called from f's own first line. */
static bool is_own_body(const struct search *search, Dwarf_Die *copy)
{
	uint64_t call_line;
	if (!hl_die_number(copy, DW_AT_call_line, &call_line) || call_line != hl_die_line(copy))
		return false;
	for (size_t i = search->path_length - 1; i-- > 0;) {
		Dwarf_Die outer = search->path[i];
		if (hl_die_is_function(&outer))
			return hl_die_is_named(&outer, dwarf_diename(copy));
	}
	return false;
}

static bool is_real_entry(struct search *search, const struct hl_site *site)
{
	struct hl_symbol symbol;
	if (!hl_image_symbol(search->target->image, site->offset, &symbol) || !symbol.name)
		return true;
	search->saw_ifunc |= symbol.is_ifunc;
	return !symbol.is_ifunc && (search->place->kind == HL_PLACE_LINE || is_entered_by_calls(symbol.name));
}

static bool is_in_wanted_file(const struct search *search, Dwarf_Die *function)
{
	if (!search->place->file)
		return true;
	const char *file = function ? hl_die_file(function) : NULL;
	return file && hl_path_matches(search->place->file, file);
}

static struct hl_error *add_once(struct search *search, const struct hl_site *site)
{
	/* A call that is inlined at the very start of a function is another function's entry. */
	uint64_t key = site->offset.v ^ (site->is_inlined ? (uint64_t)site->line << 40 : 0);
	bool *taken = hl_map_insert(&search->taken, key);
	HL_TRY_ALLOC(taken);
	if (!*taken)
		HL_TRY_ALLOC(hl_vec_push(&search->sites->all, *site));
	*taken = true;
	return NULL;
}

/* `function` is the last entry of the path. */
static struct hl_error *consider_function(struct search *search, Dwarf_Die *function)
{
	struct hl_probe_target *target = search->target;
	struct hl_site site = { .is_inlined = dwarf_tag(function) == DW_TAG_inlined_subroutine };
	const char *name = dwarf_diename(function);
	Dwarf_Addr entry;
	if (!name || !hl_name_may_match(search->place->name, name) || !hl_die_entry(function, &entry))
		return NULL;
	HL_TRY_ALLOC(site.function = hl_die_full_name(&target->arena, function));
	if (!hl_name_matches(search->place->name, site.function) || !is_in_wanted_file(search, function) ||
	    !hl_site_move(target, &site, entry))
		return NULL;
	if (site.is_inlined ? search->place->kind != HL_PLACE_LINE && is_own_body(search, function)
			    : !is_real_entry(search, &site))
		return NULL;

	site.line = hl_die_line(function);
	site.unit = search->unit;
	site.scope_count = search->path_length;
	HL_TRY_ALLOC(site.scopes = hl_arena_calloc(&target->arena, site.scope_count, sizeof *site.scopes));
	for (size_t i = 0; i < site.scope_count; i++)
		site.scopes[i] = search->path[site.scope_count - 1 - i];
	return add_once(search, &site);
}

static bool may_hold_functions(const struct search *search, Dwarf_Die *die)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_subprogram:
		return !dwarf_hasattr(die, DW_AT_declaration);
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
		return true;
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return !search->unit_is_c;
	default:
		return false;
	}
}

static struct hl_error *search_children(struct search *search, Dwarf_Die *parent)
{
	if (search->path_length == HL_MAX_DIE_DEPTH)
		return NULL;
	hl_die_foreach_child(child, parent)
	{
		if (!may_hold_functions(search, child))
			continue;
		search->path[search->path_length++] = *child;
		if (hl_die_is_function(child))
			HL_TRY(consider_function(search, child));
		HL_TRY(search_children(search, child));
		search->path_length--;
	}
	return NULL;
}

static struct hl_error *search_dwarf(struct search *search)
{
	struct hl_dwarf *dwarf = search->target->dwarf;
	for (Dwarf_CU *position = NULL; dwarf && hl_libdw_next_unit(dwarf, &position, &search->unit);) {
		search->unit_is_c = hl_die_language(&search->unit.root) == HL_LANGUAGE_C;
		HL_TRY(search_children(search, &search->unit.root));
	}
	return NULL;
}

/* Symbols add what DWARF lacks: aliases, mangled names, and code built without -g. */
static struct hl_error *add_symbol(struct search *search, const struct hl_symbol *symbol)
{
	struct hl_probe_target *target = search->target;
	search->saw_ifunc |= symbol->is_ifunc;
	if (symbol->is_ifunc || hl_map_find(&search->taken, symbol->start.v))
		return NULL;
	struct hl_site site = { .offset = symbol->start,
				.function = hl_source_name(&target->arena, symbol->name) };
	HL_TRY_ALLOC(site.function && (site.function = hl_arena_strdup(&target->arena, site.function)));
	if (target->elf && hl_image_vaddr(target->image, site.offset, &site.vaddr))
		HL_TRY(hl_site_find_scopes(target, &site));
	Dwarf_Die *function = hl_site_subprogram(&site);
	if (function) {
		site.scope_count -= (size_t)(function - site.scopes);
		site.scopes = function;
		site.line = hl_die_line(function);
	}
	return is_in_wanted_file(search, function) ? add_once(search, &site) : NULL;
}

static bool take_symbol(void *context, const struct hl_symbol *symbol)
{
	struct search *search = context;
	search->error = add_symbol(search, symbol);
	return !search->error;
}

static bool consider_symbol(void *context, const struct hl_symbol *symbol)
{
	struct search *search = context;
	if (!hl_symbol_may_match(search->place->name, symbol->name))
		return true;
	HL_AUTO_OUT struct hl_out demangled = { 0 };
	const char *name = hl_demangle(symbol->name, &demangled) ? hl_out_string(&demangled) : symbol->name;
	if (!name || !is_entered_by_calls(symbol->name) || !hl_name_matches(search->place->name, name))
		return true;
	return take_symbol(search, symbol);
}

static struct hl_error *search_symbols(struct search *search)
{
	struct hl_image *image = search->target->image;
	hl_image_each_symbol_named(image, search->place->name, take_symbol, search);
	if (!search->error)
		hl_image_each_symbol(image, consider_symbol, search);
	return search->error;
}

static struct hl_error *not_found(const struct search *search)
{
	const struct hl_probe_target *target = search->target;
	const char *name = search->place->name;
	if (search->saw_ifunc)
		return hl_error_new(HL_NOT_FOUND,
				    "%s only chooses a variant for this CPU, once; probe the variants, which "
				    "-F '*%s*' lists",
				    name, name);
	const struct hl_error *problem = target->dwarf ? hl_dwarf_problem(target->dwarf) : NULL;
	if (problem)
		return hl_error_new(HL_NOT_FOUND, "found no function '%s' in %s: %s", name, target->name,
				    problem->message);
	return hl_error_new(HL_NOT_FOUND, "%s has no function '%s'%s; %s", target->name, name,
			    target->dwarf ? "" : ", and no debug information to find inlined ones",
			    target->kind == HL_PROBE_KERNEL ? "name a program with -x, or a module with -m"
							    : "-F lists those that it has");
}

static int compare_sites(const void *a, const void *b)
{
	const struct hl_site *x = a, *y = b;
	return x->offset.v == y->offset.v ? x->is_inlined - y->is_inlined
					  : HL_COMPARE(x->offset.v, y->offset.v);
}

struct hl_error *hl_functions_find(struct hl_probe_target *target, const struct hl_place_spec *place,
				   struct hl_sites *out)
{
	struct search search = { .target = target, .place = place, .sites = out };
	struct hl_error *error = search_dwarf(&search);
	if (!error)
		error = search_symbols(&search);
	hl_map_deinit(&search.taken);
	hl_vec_sort(&out->all, compare_sites);
	return error || out->all.count ? error : not_found(&search);
}

struct listing {
	struct hl_arena *arena;
	const char *pattern;
	bool mangled, is_out_of_memory;
	struct hl_function_names *out;
};

static bool list_symbol(void *context, const struct hl_symbol *symbol)
{
	struct listing *listing = context;
	const char *name = listing->mangled ? symbol->name : hl_source_name(listing->arena, symbol->name);
	if (name && (symbol->is_ifunc || !is_entered_by_calls(symbol->name) ||
		     !hl_name_passes(listing->pattern, name)))
		return true;
	name = name ? hl_arena_strdup(listing->arena, name) : NULL;
	listing->is_out_of_memory |= !name || !hl_vec_push(&listing->out->names, name);
	return !listing->is_out_of_memory;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

struct hl_error *hl_functions_list(struct hl_probe_target *target, const char *pattern, bool mangled,
				   struct hl_function_names *out)
{
	struct listing listing = { &target->arena, pattern, mangled, .out = out };
	hl_image_each_symbol(target->image, list_symbol, &listing);
	HL_TRY_ALLOC(!listing.is_out_of_memory);
	hl_vec_sort(&out->names, compare_names);
	size_t kept = 0;
	hl_vec_foreach (name, &out->names)
		if (!kept || !hl_equal(*name, out->names.items[kept - 1]))
			out->names.items[kept++] = *name;
	out->names.count = kept;
	return NULL;
}
