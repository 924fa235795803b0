#include "probe/value/variables.h"

#include "base/text.h"
#include "probe/dies.h"
#include "probe/place/names.h"
#include "probe/place/prologue.h"
#include "probe/value/abi.h"

static bool is_variable(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_variable || dwarf_tag(die) == DW_TAG_formal_parameter;
}

static struct hl_variable *find_named(const struct hl_variables *variables, const char *name)
{
	hl_vec_foreach (variable, &variables->all)
		if (hl_equal(variable->name, name))
			return variable;
	return NULL;
}

bool hl_variable_is_declared_later(const struct hl_site *site, struct hl_variable *variable)
{
	return !variable->is_parameter && site->line && hl_die_line(&variable->die) >= site->line;
}

/* Scopes come outermost first, so a later variable of the same name hides an earlier one. A copy of a
 * function may leave out what it optimised away, so its original comes first. */
static struct hl_error *add_declared_in(const struct hl_site *site, Dwarf_Die *scope,
					struct hl_variables *out)
{
	hl_die_foreach_child(child, scope)
	{
		if (!is_variable(child) || !dwarf_diename(child) || dwarf_hasattr(child, DW_AT_declaration))
			continue;
		struct hl_variable variable = { *child, dwarf_diename(child),
						dwarf_tag(child) == DW_TAG_formal_parameter };
		struct hl_variable *hidden = find_named(out, variable.name);
		if (!hidden)
			HL_TRY_ALLOC(hl_vec_push(&out->all, variable));
		else if (!hl_variable_is_declared_later(site, &variable) ||
			 hl_variable_is_declared_later(site, hidden))
			*hidden = variable;
	}
	return NULL;
}

struct hl_error *hl_variables_in_scope(const struct hl_site *site, struct hl_variables *out)
{
	Dwarf_Die *function = hl_site_function(site), original;
	for (size_t i = function ? (size_t)(function - site->scopes) + 1 : 0; i-- > 0;) {
		if (hl_die_reference(&site->scopes[i], DW_AT_abstract_origin, &original))
			HL_TRY(add_declared_in(site, &original, out));
		HL_TRY(add_declared_in(site, &site->scopes[i], out));
	}
	return NULL;
}

struct global_search {
	struct hl_arena *arena;
	const char *pattern;
	bool takes_declarations;
	struct hl_variables *found;
};

static bool is_defined(Dwarf_Die *die)
{
	return dwarf_hasattr(die, DW_AT_location) || dwarf_hasattr(die, DW_AT_const_value);
}

static bool is_external(struct hl_variable *variable)
{
	return dwarf_hasattr_integrate(&variable->die, DW_AT_external);
}

/* Two files may each have a static variable of one name. */
static bool is_same_global(struct hl_variable *a, struct hl_variable *b)
{
	return hl_equal(a->name, b->name) &&
	       ((is_external(a) && is_external(b)) || hl_die_home(&a->die).addr == hl_die_home(&b->die).addr);
}

static struct hl_error *consider_global(void *context, Dwarf_Die *die)
{
	struct global_search *search = context;
	const char *name = dwarf_tag(die) == DW_TAG_variable ? dwarf_diename(die) : NULL;
	if (!name || !hl_name_may_match(search->pattern, name) ||
	    (!search->takes_declarations && !is_defined(die)))
		return NULL;
	struct hl_variable variable = { *die, hl_die_full_name(search->arena, die), .is_global = true };
	HL_TRY_ALLOC(variable.name);
	if (!hl_name_matches(search->pattern, variable.name))
		return NULL;
	hl_vec_foreach (other, &search->found->all) {
		if (!is_same_global(other, &variable))
			continue;
		if (is_defined(die))
			*other = variable;
		return NULL;
	}
	HL_TRY_ALLOC(hl_vec_push(&search->found->all, variable));
	return NULL;
}

struct hl_error *hl_variables_of_unit(struct hl_probe_target *target, const struct hl_site *site,
				      struct hl_variables *out)
{
	HL_AUTO_VEC struct hl_variables globals = { 0 };
	struct global_search search = { &target->arena, "*", .found = &globals };
	Dwarf_Die root = site->unit.root;
	HL_TRY(hl_unit_each_global(&root, &(struct hl_die_visitor){ consider_global, &search }));
	hl_vec_foreach (global, &globals.all)
		if (!find_named(out, global->name))
			HL_TRY_ALLOC(hl_vec_push(&out->all, *global));
	return NULL;
}

static void prefer_external(struct hl_variables *variables)
{
	size_t kept = 0;
	hl_vec_foreach (variable, &variables->all)
		if (is_external(variable))
			variables->all.items[kept++] = *variable;
	if (kept)
		variables->all.count = kept;
}

struct hl_error *hl_variable_find_global(struct hl_probe_target *target, const struct hl_site *site,
					 const char *name, struct hl_variable *out)
{
	HL_AUTO_VEC struct hl_variables found = { 0 };
	struct global_search search = { &target->arena, name, .takes_declarations = true, .found = &found };
	struct hl_die_visitor visitor = { consider_global, &search };
	Dwarf_Die home = hl_die_home(hl_site_function(site));
	HL_TRY(hl_unit_each_global(&home, &visitor));

	bool is_only_declared = found.all.count == 1 && !is_defined(&found.all.items->die);
	if (!found.all.count || is_only_declared) {
		search.takes_declarations = false;
		HL_TRY(hl_dwarf_each_global(target->dwarf, &visitor));
		if (is_only_declared)
			found.all.count = 1; /* its definition has taken its place, if there is one */
		prefer_external(&found);
	}
	if (!found.all.count)
		return hl_error_new(HL_NOT_FOUND, "there is no such variable");
	if (found.all.count > 1 && hl_equal(found.all.items[0].name, found.all.items[1].name))
		return hl_error_new(HL_USAGE, "several other files have a static variable '%s'", name);
	if (found.all.count > 1)
		return hl_error_new(HL_USAGE, "'%s' could be ::%s or ::%s; write it in full", name,
				    found.all.items[0].name, found.all.items[1].name);
	*out = found.all.items[0];
	return NULL;
}

static struct hl_error *beyond_reach(const char *reason, struct hl_value_location *out)
{
	*out = (struct hl_value_location){ .pieces = { { HL_PIECE_BEYOND_REACH, .reason = reason } },
					   .count = 1 };
	return NULL;
}

/* Whether it has one place for its whole scope, and that place is not always valid. */
static bool has_fixed_place(const struct hl_site *site, Dwarf_Die *die,
			    const struct hl_value_location *location)
{
	Dwarf_Attribute attribute;
	const struct hl_piece *piece = location->pieces;
	if (!dwarf_attr(die, DW_AT_location, &attribute) || !hl_attribute_is_expression(&attribute) ||
	    piece->operand.kind != HL_OPERAND_FETCHED)
		return false;
	return piece->kind == HL_PIECE_MEMORY || !hl_site_is_optimised(site);
}

struct hl_error *hl_variable_locate(struct hl_probe_target *target, const struct hl_site *site,
				    struct hl_variable *variable, struct hl_value_location *out)
{
	HL_TRY(hl_value_location_find(target, site, &variable->die, out));
	if (variable->is_global)
		return hl_abi_follow_relocation(target, site, &variable->die, out);
	if (out->count && out->pieces->operand.kind == HL_OPERAND_LINKED)
		return NULL;
	if (site->is_return)
		return beyond_reach("it is gone by the time that the function has returned", out);
	if (hl_variable_is_declared_later(site, variable) &&
	    (!out->count || has_fixed_place(site, &variable->die, out)))
		return beyond_reach("it has no value yet", out);

	bool is_passed = variable->is_parameter && hl_site_function(site) == hl_site_subprogram(site) &&
			 hl_site_is_at_entry(site);
	bool is_fixed = has_fixed_place(site, &variable->die, out);
	/* A list may begin just after the entry. With no list at all, callers may not even pass the value. */
	bool begins_later = !out->count && dwarf_hasattr(&variable->die, DW_AT_location);
	if (is_passed && (is_fixed || begins_later))
		HL_TRY(hl_abi_locate_parameter(target, site, &variable->die, out));
	else if (is_fixed && hl_site_is_in_prologue(site))
		return beyond_reach("it is in a frame that is not yet built", out);
	return NULL;
}
