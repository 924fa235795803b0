/* Optimised code scatters a line over many rows of the line table. To probe them all would count one pass
 * several times, so, as a debugger does, we take the first statement in each copy of the line's function. */
#include "probe/place/lines.h"

#include "base/text.h"
#include "probe/dies.h"
#include "probe/place/functions.h"
#include "probe/place/names.h"

struct row {
	Dwarf_Addr address;
	uint32_t line;
	const char *file;
};

/* False unless the row begins a statement. */
static bool read_row(Dwarf_Lines *table, size_t index, struct row *out)
{
	Dwarf_Line *row = dwarf_onesrcline(table, index);
	bool is_statement, is_end;
	int line;
	if (dwarf_linebeginstatement(row, &is_statement) != 0 || !is_statement ||
	    dwarf_lineendsequence(row, &is_end) != 0 || is_end || dwarf_lineno(row, &line) != 0 || line <= 0)
		return false;
	out->line = (uint32_t)line;
	out->file = dwarf_linesrc(row, NULL, NULL);
	return out->file && dwarf_lineaddr(row, &out->address) == 0;
}

/* Units spell one path in different ways, and this only has to tell the files of one function apart. */
static bool is_same_file(const char *a, const char *b)
{
	return a && b && hl_equal(hl_base_name(a), hl_base_name(b));
}

/* The function whose text holds the row's line: of those around the address, the last declared before it. */
static Dwarf_Die *owner_of(const struct hl_site *site, const struct row *row)
{
	Dwarf_Die *owner = NULL;
	for (Dwarf_Die *scope = site->scopes; scope < site->scopes + site->scope_count; scope++)
		if (hl_die_is_function(scope) && hl_die_line(scope) <= row->line &&
		    (!owner || hl_die_line(scope) > hl_die_line(owner)) &&
		    is_same_file(hl_die_file(scope), row->file))
			owner = scope;
	return owner;
}

/* `only` is the function that the row must belong to, or NULL for any. */
static struct hl_error *add_row(struct hl_probe_target *target, const struct hl_libdw_unit *unit,
				const struct row *row, const Dwarf_Die *only, struct hl_sites *sites)
{
	struct hl_site site = { .unit = *unit, .line = row->line };
	if (!hl_site_move(target, &site, row->address))
		return NULL;
	const struct hl_site *previous = sites->all.count ? &hl_vec_last(&sites->all) : NULL;
	bool is_same_unit = previous && previous->unit.root.addr == unit->root.addr;
	HL_TRY(hl_site_find_scopes_in_unit(target, &site,
					   is_same_unit ? hl_site_subprogram(previous) : NULL));
	Dwarf_Die *owner = owner_of(&site, row);
	if (!owner || !hl_site_subprogram(&site) || (only && owner->addr != only->addr))
		return NULL;
	hl_site_narrow_to(&site, owner);
	HL_TRY_ALLOC(site.function = hl_die_full_name(&target->arena, owner));
	HL_TRY_ALLOC(hl_vec_push(&sites->all, site));
	return NULL;
}

/* It wraps around for a cold part that lies before the entry, which so comes last. */
static uint64_t distance_from_entry(const struct hl_site *site)
{
	Dwarf_Addr entry = 0;
	hl_die_entry(hl_site_subprogram(site), &entry);
	return site->vaddr.v - entry;
}

static int compare_by_copy(const void *a, const void *b)
{
	const struct hl_site *x = a, *y = b;
	if (x->line != y->line)
		return HL_COMPARE(x->line, y->line);
	if (hl_site_function(x)->addr != hl_site_function(y)->addr)
		return HL_COMPARE(hl_site_function(x)->addr, hl_site_function(y)->addr);
	return HL_COMPARE(distance_from_entry(x), distance_from_entry(y));
}

static bool is_in_same_copy(const struct hl_site *a, const struct hl_site *b)
{
	return a->line == b->line && hl_site_function(a)->addr == hl_site_function(b)->addr;
}

static int compare_by_address(const void *a, const void *b)
{
	const struct hl_site *x = a, *y = b;
	return x->line == y->line ? HL_COMPARE(x->offset.v, y->offset.v) : HL_COMPARE(x->line, y->line);
}

/* Each unit that uses an inline function describes the one copy of it that the linker kept. */
static bool is_at_same_address(const struct hl_site *a, const struct hl_site *b)
{
	return compare_by_address(a, b) == 0;
}

static void drop_repeats(struct hl_sites *sites,
			 bool (*repeats)(const struct hl_site *, const struct hl_site *))
{
	size_t kept = 0;
	hl_vec_foreach (site, &sites->all)
		if (!kept || !repeats(site, &sites->all.items[kept - 1]))
			sites->all.items[kept++] = *site;
	sites->all.count = kept;
}

static void keep_first_of_each_copy(struct hl_sites *sites)
{
	hl_vec_sort(&sites->all, compare_by_copy);
	drop_repeats(sites, is_in_same_copy);
	hl_vec_sort(&sites->all, compare_by_address);
	drop_repeats(sites, is_at_same_address);
}

static struct hl_error *add_function_rows(struct hl_probe_target *target, const struct hl_site *site,
					  uint32_t first, uint32_t last, struct hl_sites *sites)
{
	struct hl_libdw_unit unit = site->unit;
	Dwarf_Die *function = hl_site_function(site);
	Dwarf_Lines *table;
	size_t count;
	if (!function || dwarf_getsrclines(&unit.skeleton, &table, &count) != 0)
		return NULL;
	const char *file = hl_die_file(function);
	struct row row;
	for (size_t i = 0; i < count; i++)
		if (read_row(table, i, &row) && row.line >= first && row.line <= last &&
		    is_same_file(row.file, file) && dwarf_haspc(function, row.address) == 1)
			HL_TRY(add_row(target, &unit, &row, function, sites));
	return NULL;
}

struct hl_error *hl_lines_around(struct hl_probe_target *target, const struct hl_site *site,
				 struct hl_sites *out)
{
	HL_TRY(add_function_rows(target, site, 0, UINT32_MAX, out));
	keep_first_of_each_copy(out);
	return NULL;
}

/* NULL if memory runs out. */
static const char *full_path(struct hl_arena *arena, Dwarf_Die *skeleton, const char *file)
{
	Dwarf_Attribute attribute;
	const char *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &attribute));
	while (hl_starts_with(file, "./"))
		file += 2;
	return file[0] == '/' || !folder ? file : hl_arena_printf(arena, "%s/%s", folder, file);
}

/* The range like `wanted` in `ranges`, added if need be. NULL if memory runs out. */
static struct hl_source_range *range_for(struct hl_source_ranges *ranges, struct hl_source_range wanted)
{
	if (!wanted.path)
		return NULL;
	hl_vec_foreach (range, &ranges->all)
		if (range->origin == wanted.origin && hl_equal(range->path, wanted.path))
			return range;
	return hl_vec_push(&ranges->all, wanted) ? &hl_vec_last(&ranges->all) : NULL;
}

static struct hl_error *search_file(struct hl_probe_target *target, struct hl_libdw_unit *unit,
				    const char *file, struct hl_source_range *range)
{
	Dwarf_Lines *table;
	size_t count;
	if (dwarf_getsrclines(&unit->skeleton, &table, &count) != 0)
		return NULL;
	struct row row;
	for (size_t i = 0; i < count; i++)
		if (read_row(table, i, &row) && row.line >= range->first && row.line <= range->last &&
		    row.file == file)
			HL_TRY(add_row(target, unit, &row, NULL, &range->sites));
	return NULL;
}

static struct hl_error *search_unit(struct hl_probe_target *target, struct hl_libdw_unit *unit,
				    const struct hl_place_spec *place, struct hl_source_ranges *ranges)
{
	Dwarf_Files *files;
	size_t count;
	if (dwarf_getsrcfiles(&unit->skeleton, &files, &count) != 0)
		return NULL;
	for (size_t i = 0; i < count; i++) {
		const char *file = dwarf_filesrc(files, i, NULL, NULL);
		if (!file || !hl_path_matches(hl_base_name(place->name), hl_base_name(file)))
			continue;
		struct hl_source_range wanted = { .path = full_path(&target->arena, &unit->skeleton, file),
						  .first = HL_MAX(place->line, 1),
						  .last = place->last_line };
		if (wanted.path && !hl_path_matches(place->name, wanted.path))
			continue;
		struct hl_source_range *range = range_for(ranges, wanted);
		HL_TRY_ALLOC(range);
		HL_TRY(search_file(target, unit, file, range));
	}
	return NULL;
}

static struct hl_error *search_functions(struct hl_probe_target *target, const struct hl_place_spec *place,
					 struct hl_source_ranges *ranges)
{
	HL_AUTO_VEC struct hl_sites entries = { 0 };
	HL_TRY(hl_functions_find(target, place, &entries));
	hl_vec_foreach (entry, &entries.all) {
		const char *file = hl_site_function(entry) ? hl_die_file(hl_site_function(entry)) : NULL;
		if (!file)
			continue;
		struct hl_source_range wanted = {
			.path = full_path(&target->arena, &entry->unit.skeleton, file),
			.function = entry->function,
			.origin = entry->line,
			.first = entry->line + place->line,
			.last = place->last_line == UINT32_MAX ? UINT32_MAX : entry->line + place->last_line,
		};
		struct hl_source_range *range = range_for(ranges, wanted);
		HL_TRY_ALLOC(range);
		HL_TRY(add_function_rows(target, entry, range->first, range->last, &range->sites));
	}
	return ranges->all.count ? NULL : hl_probe_target_lacks_dwarf(target, "a line of this function");
}

struct hl_error *hl_lines_find(struct hl_probe_target *target, const struct hl_place_spec *place,
			       struct hl_source_ranges *out)
{
	if (!target->dwarf)
		return hl_probe_target_lacks_dwarf(target, "a line");
	bool may_be_file = !place->file && strpbrk(place->name, "./");
	struct hl_libdw_unit unit;
	for (Dwarf_CU *position = NULL; may_be_file && hl_libdw_next_unit(target->dwarf, &position, &unit);)
		HL_TRY(search_unit(target, &unit, place, out));
	/* Go's functions have dots in their names. */
	struct hl_error *error = out->all.count ? NULL : search_functions(target, place, out);
	if (error)
		return may_be_file ? hl_error_wrap(error, "no source file is named '%s'", place->name)
				   : error;
	hl_vec_foreach (range, &out->all)
		keep_first_of_each_copy(&range->sites);
	return NULL;
}

void hl_source_ranges_deinit(struct hl_source_ranges *ranges)
{
	hl_vec_foreach (range, &ranges->all)
		hl_vec_deinit(&range->sites.all);
	hl_vec_deinit(&ranges->all);
}

void hl_lines_write(struct hl_out *out, const struct hl_sites *sites, uint32_t origin)
{
	for (size_t i = 0; i < sites->all.count;) {
		uint32_t first = sites->all.items[i].line, last = first;
		hl_out_printf(out, "%s%u", i ? ", " : "", first - origin);
		for (; i < sites->all.count && sites->all.items[i].line <= last + 1; i++)
			last = sites->all.items[i].line;
		if (last > first)
			hl_out_printf(out, "-%u", last - origin);
	}
}
