#include "probe/value/fields.h"

#include <ctype.h>

#include "base/text.h"
#include "probe/dies.h"
#include "probe/place/lines.h"
#include "probe/place/prologue.h"
#include "probe/value/operands.h"

/* The kernel allows 32 characters, which must also hold a number and a hint. */
enum { MAX_NAME_LENGTH = 32, MAX_MADE_UP_LENGTH = 24, NUMBER_LENGTH = 3, MAX_FIELDS = 128 };

struct resolver {
	struct hl_probe_target *target;
	const struct hl_site *site;
	struct hl_probe_fields *fields;
};

bool hl_arguments_read_variables(const struct hl_probe_spec *spec)
{
	for (size_t i = 0; i < spec->argument_count; i++)
		if (!hl_is_raw_fetch(spec->arguments[i].expression))
			return true;
	return false;
}

static bool is_problem_of_site(const struct hl_error *error)
{
	return error->code == HL_NOT_FOUND || error->code == HL_UNSUPPORTED;
}

/* Takes over `error`, which is the outcome of making the field's fetch. */
static struct hl_error *add_field(const struct resolver *resolver, struct hl_probe_field field,
				  struct hl_error *error)
{
	if (error && !is_problem_of_site(error))
		return hl_error_wrap(error, "'%s'", field.expression);
	if (error) {
		field.fetch = (struct hl_fetch){ .hint = "" };
		field.problem = hl_arena_strdup(&resolver->target->arena, error->message);
		hl_error_destroy(error);
		HL_TRY_ALLOC(field.problem);
	}
	if (resolver->fields->all.count == MAX_FIELDS)
		return hl_error_new(HL_LIMIT, "a probe can have at most %d fields", MAX_FIELDS);
	HL_TRY_ALLOC(hl_vec_push(&resolver->fields->all, field));
	return NULL;
}

static struct hl_error *fetch_operand(const struct resolver *resolver, size_t index, const char *cast,
				      struct hl_fetch *out)
{
	struct hl_c_object object;
	bool as_pointer = cast && (strstr(cast, "string") || strchr(cast, '['));
	HL_TRY(hl_marker_operand(resolver->target, resolver->site, index, as_pointer, &object));
	return hl_fetch_object(resolver->target, resolver->site, object, cast, out);
}

static struct hl_error *add_operands(const struct resolver *resolver)
{
	for (size_t i = 0; i < hl_marker_operand_count(resolver->site); i++) {
		struct hl_probe_field field = { hl_arena_printf(&resolver->target->arena, "arg%zu", i + 1),
						.is_implied = true };
		HL_TRY_ALLOC(field.expression);
		struct hl_error *error = fetch_operand(resolver, i, NULL, &field.fetch);
		HL_TRY(add_field(resolver, field, error));
	}
	return NULL;
}

static struct hl_error *add_variables(const struct resolver *resolver, bool only_parameters)
{
	HL_AUTO_VEC struct hl_variables variables = { 0 };
	if (!hl_site_function(resolver->site))
		return hl_probe_target_lacks_dwarf(resolver->target, only_parameters ? "$params" : "$vars");
	HL_TRY(hl_variables_in_scope(resolver->site, &variables));
	hl_vec_foreach (variable, &variables.all) {
		if (!variable->is_parameter &&
		    (only_parameters || hl_variable_is_declared_later(resolver->site, variable)))
			continue;
		struct hl_probe_field field = { variable->name, .is_implied = true };
		struct hl_c_object object;
		struct hl_error *error =
			hl_c_object_of_variable(resolver->target, resolver->site, variable, &object);
		if (!error)
			error = hl_fetch_object(resolver->target, resolver->site, object, NULL, &field.fetch);
		HL_TRY(add_field(resolver, field, error));
	}
	return NULL;
}

static struct hl_error *fetch_argument(const struct resolver *resolver, const char *expression,
				       const char *cast, struct hl_fetch *out)
{
	struct hl_probe_target *target = resolver->target;
	const struct hl_site *site = resolver->site;
	const char *bare = expression + (expression[0] == '$');
	uint64_t number;
	if (site->marker && hl_starts_with(bare, "arg") &&
	    hl_parse_unsigned(bare + strlen("arg"), 10, &number)) {
		if (!number || number > hl_marker_operand_count(site))
			return hl_error_new(HL_USAGE, "the marker has %zu arguments",
					    hl_marker_operand_count(site));
		return fetch_operand(resolver, number - 1, cast, out);
	}
	if (strstr(expression, "$retval") && !site->is_return)
		return hl_error_new(HL_USAGE, "it needs a return probe: %s%%return", site->function);
	/* The entry of an assembly function has no type, as a void function's has none. */
	Dwarf_Die *function = hl_site_function(site);
	bool has_types = function && dwarf_hasattr_integrate(function, DW_AT_decl_line);
	if (hl_is_raw_fetch(expression) || (hl_equal(expression, "$retval") && !has_types))
		return hl_fetch_raw(target, expression, cast, out);
	if (!function)
		return hl_probe_target_lacks_dwarf(target, "a variable");
	struct hl_c_object object;
	HL_TRY(hl_c_object_evaluate(target, site, expression, &object));
	return hl_fetch_object(target, site, object, cast, out);
}

static struct hl_error *add_argument(const struct resolver *resolver, const struct hl_argument_spec *argument)
{
	bool is_parameters = hl_equal(argument->expression, "$params");
	if (is_parameters || hl_equal(argument->expression, "$vars")) {
		if (argument->name || argument->cast)
			return hl_error_new(HL_USAGE, "%s takes no name and no type", argument->expression);
		return is_parameters && resolver->site->marker ? add_operands(resolver)
							       : add_variables(resolver, is_parameters);
	}
	struct hl_probe_field field = { argument->expression, argument->name, argument->cast };
	struct hl_error *error = fetch_argument(resolver, argument->expression, argument->cast, &field.fetch);
	return add_field(resolver, field, error);
}

const char *hl_kernel_name(struct hl_arena *arena, const char *text, size_t limit)
{
	char *name = hl_arena_printf(arena, "_%s", text);
	if (!name)
		return NULL;
	char *first = name + 1, *end = first;
	for (bool skipped = false; *text; text++) {
		bool is_kept = isalnum((unsigned char)*text) || *text == '_';
		if (is_kept && skipped && end > first)
			*end++ = '_';
		if (is_kept)
			*end++ = *text;
		skipped = !is_kept;
	}
	*end = '\0';
	if ((size_t)(end - first) >= limit)
		first = end - limit + 1;
	if (!*first || isdigit((unsigned char)*first))
		*--first = '_';
	return first;
}

static size_t room_for_name(const struct hl_probe_field *field)
{
	return HL_MIN(MAX_MADE_UP_LENGTH, MAX_NAME_LENGTH - NUMBER_LENGTH - strlen(field->fetch.hint));
}

/* As perf has it: the last name in the expression, or argN. */
static const char *short_name(struct hl_arena *arena, const struct hl_probe_field *field, size_t index)
{
	const char *expression = field->expression, *last = NULL;
	for (const char *at = expression; *at && !hl_is_raw_fetch(expression);) {
		size_t length = hl_identifier_length(at);
		if (length && !(at > expression && at[-1] == '$'))
			last = hl_arena_copy(arena, at, length);
		at += *at == '[' ? strcspn(at, "]") : HL_MAX(length, 1);
	}
	return last ? hl_kernel_name(arena, last, room_for_name(field))
		    : hl_arena_printf(arena, "arg%zu", index + 1);
}

static const char *long_name(struct hl_arena *arena, const struct hl_probe_field *field)
{
	const char *expression = field->expression;
	const char *spelt = hl_arena_printf(arena, "%s%s", expression[0] == '*' ? "deref " : "", expression);
	return spelt ? hl_kernel_name(arena, spelt, room_for_name(field)) : NULL;
}

static size_t count_named(const char *const *names, size_t count, const char *name)
{
	size_t found = 0;
	for (size_t i = 0; i < count; i++)
		found += names[i] && hl_equal(names[i], name);
	return found;
}

/* Where short names clash, as in "r->a.x r->p->x", each is spelt out: r_a_x and r_p_x. */
static struct hl_error *name_fields(struct hl_arena *arena, struct hl_probe_fields *fields)
{
	size_t count = fields->all.count;
	const char *wanted[MAX_FIELDS], *given[MAX_FIELDS];
	for (size_t i = 0; i < count; i++) {
		const struct hl_probe_field *field = &fields->all.items[i];
		given[i] = field->name;
		HL_TRY_ALLOC(wanted[i] = field->name ? field->name : short_name(arena, field, i));
		if (given[i] && count_named(given, i, given[i]))
			return hl_error_new(HL_USAGE, "two arguments are named '%s'", given[i]);
		if (given[i] && strlen(given[i]) + strlen(field->fetch.hint) > MAX_NAME_LENGTH)
			return hl_error_new(HL_LIMIT, "'%s%s' is longer than the kernel's limit of %d",
					    given[i], field->fetch.hint, MAX_NAME_LENGTH);
	}
	for (size_t i = 0; i < count; i++) {
		struct hl_probe_field *field = &fields->all.items[i];
		if (field->name)
			continue;
		const char *stem =
			count_named(wanted, count, wanted[i]) > 1 ? long_name(arena, field) : wanted[i];
		field->name = stem;
		for (size_t number = 2; field->name && count_named(given, count, field->name); number++)
			field->name = hl_arena_printf(arena, "%s%zu", stem, number);
		HL_TRY_ALLOC(given[i] = field->name);
	}
	return NULL;
}

struct hl_error *hl_probe_fields_resolve(struct hl_probe_target *target, const struct hl_site *site,
					 const struct hl_probe_spec *spec, struct hl_probe_fields *out)
{
	struct resolver resolver = { target, site, out };
	if (site->marker && !spec->argument_count)
		HL_TRY(add_operands(&resolver));
	for (size_t i = 0; i < spec->argument_count; i++)
		HL_TRY(add_argument(&resolver, &spec->arguments[i]));
	return name_fields(&target->arena, out);
}

static bool can_fetch_at(struct hl_probe_target *target, const struct hl_site *site,
			 const struct hl_probe_field *field)
{
	struct hl_fetch fetch;
	HL_OWNED(hl_error) *error =
		fetch_argument(&(struct resolver){ target, site }, field->expression, field->cast, &fetch);
	return !error;
}

struct hl_error *hl_probe_field_explain(struct hl_probe_target *target, const struct hl_site *site,
					const struct hl_probe_field *field, const char **out)
{
	HL_AUTO_VEC struct hl_sites sites = { 0 };
	if (!strstr(field->expression, "$retval"))
		HL_TRY(hl_lines_around(target, site, &sites));
	hl_vec_foreach (other, &sites.all)
		hl_site_pass_prologue(target, other);
	hl_vec_keep_if(other, &sites.all, can_fetch_at(target, other, field));

	HL_AUTO_OUT struct hl_out text = { 0 };
	hl_out_printf(&text, "'%s': %s", field->expression, field->problem);
	if (sites.all.count) {
		hl_out_printf(&text, "; it is available on line%s ", sites.all.count > 1 ? "s" : "");
		hl_lines_write(&text, &sites, 0);
		hl_out_printf(&text, " of %s", hl_base_name(hl_die_file(hl_site_function(site))));
	} else if (hl_ends_with(field->problem, " here")) {
		hl_out_printf(&text, ", and no other line of %s has it", site->function);
	}
	HL_TRY_ALLOC(hl_out_string(&text) && (*out = hl_arena_strdup(&target->arena, text.data)));
	return NULL;
}
