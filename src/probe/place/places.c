#include "probe/place/places.h"

#include <inttypes.h>

#include "base/text.h"
#include "probe/dies.h"
#include "probe/place/boundary.h"
#include "probe/place/functions.h"
#include "probe/place/lines.h"
#include "probe/place/markers.h"
#include "probe/place/names.h"
#include "probe/place/prologue.h"

/* Returns how many there were. */
static size_t drop_inlined(struct hl_sites *sites)
{
	size_t count = sites->all.count;
	hl_vec_keep_if(site, &sites->all, !site->is_inlined);
	return count - sites->all.count;
}

static struct hl_error *find_real_entries(struct hl_probe_target *target, const struct hl_place_spec *place,
					  struct hl_sites *sites, size_t *inlined)
{
	HL_TRY(hl_functions_find(target, place, sites));
	*inlined = drop_inlined(sites);
	if (!sites->all.count)
		return hl_error_new(HL_NOT_FOUND, "%s is inlined everywhere, so only its lines can be probed",
				    place->name);
	return NULL;
}

static enum hl_language language_at(struct hl_probe_target *target, const struct hl_site *site)
{
	struct hl_symbol symbol;
	if (hl_site_function(site))
		return hl_die_language(hl_site_function(site));
	if (target->elf && (hl_elf_has_section(target->elf, ".go.buildinfo") ||
			    hl_elf_has_section(target->elf, ".gopclntab")))
		return HL_LANGUAGE_GO;
	bool is_mangled = hl_image_symbol(target->image, site->offset, &symbol) && symbol.name &&
			  hl_is_mangled(symbol.name);
	return is_mangled ? HL_LANGUAGE_CPLUSPLUS : HL_LANGUAGE_C;
}

/* The kernel catches a return by replacing the return address, which misleads whatever walks the stack. */
static struct hl_error *resolve_return(struct hl_probe_target *target, const struct hl_place_spec *place,
				       struct hl_sites *sites)
{
	size_t inlined;
	HL_TRY(find_real_entries(target, place, sites, &inlined));
	bool may_unwind = false;
	hl_vec_foreach (site, &sites->all) {
		site->is_return = true;
		enum hl_language language = language_at(target, site);
		if (language == HL_LANGUAGE_GO)
			return hl_error_new(HL_UNSUPPORTED,
					    "a return probe crashes a Go program when its stack "
					    "moves; probe the line that returns");
		may_unwind |= language != HL_LANGUAGE_C;
	}
	if (may_unwind && target->kind == HL_PROBE_PROGRAM)
		hl_warn(target->notifier,
			"if an exception or a panic passes through %s while its return is probed, the "
			"program aborts",
			place->name);
	if (inlined)
		hl_warn(target->notifier,
			"%s is also inlined in %zu place%s, where it has no return to probe", place->name,
			inlined, inlined == 1 ? "" : "s");
	return NULL;
}

static struct hl_error *move_by(struct hl_probe_target *target, struct hl_site *site, uint64_t distance)
{
	struct hl_symbol symbol;
	if (!hl_image_symbol(target->image, site->offset, &symbol) || distance >= symbol.size)
		return hl_error_new(HL_NOT_FOUND, "%s ends before offset %" PRIu64, site->function, distance);
	/* The kernel checks this for its own code. */
	if (target->kind == HL_PROBE_PROGRAM)
		HL_TRY(hl_check_instruction_boundary(target, site->offset, distance));
	site->offset.v += distance;
	site->vaddr.v += distance;
	site->line = 0;
	Dwarf_Die *function = hl_site_subprogram(site);
	HL_TRY(hl_site_find_scopes(target, site));
	if (function)
		hl_site_narrow_to(site, function);
	return NULL;
}

static struct hl_error *resolve_offset(struct hl_probe_target *target, const struct hl_place_spec *place,
				       struct hl_sites *sites)
{
	size_t inlined;
	HL_TRY(find_real_entries(target, place, sites, &inlined));
	if (place->offset && sites->all.count > 1)
		return hl_error_new(
			HL_NOT_FOUND,
			"%s names %zu functions, and an offset fits only one; use FUNCTION@FILE, or a "
			"name from -F --no-demangle",
			place->name, sites->all.count);
	return place->offset ? move_by(target, sites->all.items, place->offset) : NULL;
}

static struct hl_error *no_code_on_line(struct hl_probe_target *target, struct hl_place_spec place)
{
	enum { NEARBY = 10 };
	uint32_t line = place.line;
	place.line = line > NEARBY ? line - NEARBY : 0;
	place.last_line = line + NEARBY;
	HL_AUTO_SOURCE_RANGES struct hl_source_ranges ranges = { 0 };
	HL_TRY(hl_lines_find(target, &place, &ranges));
	HL_AUTO_OUT struct hl_out nearby = { 0 };
	hl_lines_write(&nearby, &ranges.all.items->sites, ranges.all.items->origin);
	HL_TRY_ALLOC(hl_out_string(&nearby));
	return hl_error_new(HL_NOT_FOUND, "no statement begins on line %u of %s; %s%s", line, place.name,
			    nearby.size ? "nearby, these can be probed: "
					: "-L shows those that can be probed",
			    nearby.data);
}

static struct hl_error *resolve_line(struct hl_probe_target *target, const struct hl_place_spec *place,
				     struct hl_sites *sites)
{
	HL_AUTO_SOURCE_RANGES struct hl_source_ranges ranges = { 0 };
	HL_TRY(hl_lines_find(target, place, &ranges));
	hl_vec_foreach (range, &ranges.all)
		HL_TRY_ALLOC(hl_vec_extend(&sites->all, range->sites.all.items, range->sites.all.count));
	if (sites->all.count)
		return NULL;
	/* A function's first line often has no code of its own. */
	if (ranges.all.items->function && !place->line)
		return hl_functions_find(
			target, &(struct hl_place_spec){ .name = place->name, .file = place->file }, sites);
	return no_code_on_line(target, *place);
}

static struct hl_error *resolve_marker(struct hl_probe_target *target, const struct hl_place_spec *place,
				       bool reads_variables, struct hl_sites *sites)
{
	HL_TRY(hl_markers_find(target, place->provider, place->name, sites));
	if (!sites->all.count)
		return hl_error_new(HL_NOT_FOUND, "%s has no such marker; -F 'sdt_*' lists those that it has",
				    target->name);
	bool is_shadowed = false;
	hl_vec_foreach (site, &sites->all) {
		is_shadowed |= hl_marker_has_shadowed_semaphore(target, site);
		if (reads_variables)
			HL_TRY(hl_site_find_scopes(target, site));
	}
	if (is_shadowed)
		hl_warn(target->notifier,
			"the kernel can raise the semaphore of %s only in a process that already "
			"runs; use -p, or link with -z separate-loadable-segments",
			place->text);
	return NULL;
}

struct hl_error *hl_place_resolve(struct hl_probe_target *target, const struct hl_place_spec *place,
				  struct hl_place_options options, struct hl_sites *out)
{
	size_t inlined;
	switch (place->kind) {
	case HL_PLACE_RETURN:
		return resolve_return(target, place, out);
	case HL_PLACE_OFFSET:
		return resolve_offset(target, place, out);
	case HL_PLACE_MARKER:
		return resolve_marker(target, place, options.reads_variables, out);
	case HL_PLACE_LINE:
		HL_TRY(resolve_line(target, place, out));
		break;
	case HL_PLACE_ENTRY:
		HL_TRY(options.no_inlines ? find_real_entries(target, place, out, &inlined)
					  : hl_functions_find(target, place, out));
		break;
	}
	hl_vec_foreach (site, &out->all)
		if (options.reads_variables)
			hl_site_pass_prologue(target, site);
	return NULL;
}
