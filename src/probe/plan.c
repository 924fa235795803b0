#include "probe/plan.h"

#include <inttypes.h>

#include "base/text.h"
#include "probe/kernel_symbols.h"
#include "probe/place/names.h"
#include "probe/place/places.h"
#include "probe/value/fields.h"

/* The kernel allows 63 characters, which must also hold "__return" or a line, and a number. */
enum { MAX_NAME_LENGTH = 63, MAX_STEM_LENGTH = 48 };

struct resolved_site {
	const struct hl_site *site;
	struct hl_probe_fields fields;
};

struct resolved_sites {
	HL_VEC(struct resolved_site) all;
};

/* The events of the probe that is being added. */
struct own_event {
	const char *stem;
	size_t index;
};

struct adding {
	struct hl_probe_plan *plan;
	const struct hl_probe_spec *spec;
	struct hl_arena *arena;
	HL_VEC(struct own_event) events;
};

static void resolved_sites_deinit(struct resolved_sites *sites)
{
	hl_vec_foreach (site, &sites->all)
		hl_vec_deinit(&site->fields.all);
	hl_vec_deinit(&sites->all);
}

static void adding_deinit(struct adding *adding)
{
	hl_vec_deinit(&adding->events);
}

void hl_probe_plan_deinit(struct hl_probe_plan *plan)
{
	hl_interner_deinit(&plan->taken);
	hl_vec_deinit(&plan->events);
	hl_vec_deinit(&plan->points);
}

static bool is_had_somewhere(const struct resolved_sites *sites, const struct hl_probe_field *wanted)
{
	hl_vec_foreach (site, &sites->all)
		hl_vec_foreach (field, &site->fields.all)
			if (!field->problem && hl_equal(field->expression, wanted->expression))
				return true;
	return false;
}

/* A field that no site has fails the probe. One that only some lack is left out there, with a warning. */
static struct hl_error *report_problems(struct hl_probe_target *target, const struct resolved_sites *sites,
					bool as_warnings)
{
	hl_vec_foreach (site, &sites->all) {
		hl_vec_foreach (field, &site->fields.all) {
			if (!field->problem ||
			    (!as_warnings && (field->is_implied || is_had_somewhere(sites, field))))
				continue;
			const char *explanation = NULL, *label = hl_site_label(target, site->site);
			HL_TRY_ALLOC(label);
			if (as_warnings) {
				hl_warn(target->notifier, "at %s, '%s' is left out: %s", label,
					field->expression, field->problem);
				continue;
			}
			HL_TRY(hl_probe_field_explain(target, site->site, field, &explanation));
			return hl_error_new(HL_NOT_FOUND, "%s", explanation);
		}
	}
	return NULL;
}

static const char *group_for(const struct adding *adding, const struct hl_site *site)
{
	const struct hl_probe_target *target = adding->plan->target;
	if (adding->spec->group)
		return adding->spec->group;
	if (site->provider)
		return hl_arena_printf(adding->arena, "sdt_%s",
				       hl_kernel_name(adding->arena, site->provider, MAX_STEM_LENGTH) ?: "");
	if (target->kind != HL_PROBE_PROGRAM)
		return "probe";
	/* As perf does, take the file's name up to its first other character: libc.so.6 gives probe_libc. */
	const char *file = hl_base_name(target->name);
	size_t length = strspn(file, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
	return hl_arena_printf(adding->arena, "probe_%.*s", (int)HL_MIN(length, MAX_STEM_LENGTH), file);
}

static const char *stem_for(const struct adding *adding, const struct hl_site *site)
{
	const struct hl_place_spec *place = &adding->spec->place;
	const char *name = adding->spec->event;
	bool names_file = place->kind == HL_PLACE_LINE && !hl_name_matches(place->name, site->function);
	if (!name)
		name = hl_kernel_name(adding->arena,
				      names_file || hl_has_wildcard(place->name) ? site->function
										 : place->name,
				      MAX_STEM_LENGTH);
	if (name && site->is_return)
		return hl_arena_printf(adding->arena, "%s__return", name);
	if (name && !adding->spec->event && place->kind == HL_PLACE_LINE && !names_file && place->line)
		return hl_arena_printf(adding->arena, "%s_L%u", name, place->line);
	return name;
}

/* Sets the event's name to `stem`, or to stem_1, stem_2... if that is taken and `may_rename`. */
static struct hl_error *claim_name(struct adding *adding, struct hl_probe_event *event, const char *stem,
				   bool may_rename)
{
	struct hl_interner *taken = &adding->plan->taken;
	event->name = stem;
	for (unsigned number = 1;; number++) {
		HL_AUTO_FREE char *key = hl_format("%s:%s", event->group, event->name);
		HL_TRY_ALLOC(key);
		if (strlen(event->group) > MAX_NAME_LENGTH || strlen(event->name) > MAX_NAME_LENGTH)
			return hl_error_new(HL_LIMIT,
					    "%s has a part over the kernel's limit of %d characters", key,
					    MAX_NAME_LENGTH);
		if (hl_interner_find(taken, key, strlen(key)) == HL_NO_ID) {
			HL_TRY_ALLOC(hl_intern_string(taken, key));
			return NULL;
		}
		if (!may_rename)
			return hl_error_new(
				HL_NOT_FOUND,
				"%s exists already; delete it with -d, name the new one with EVENT=, or "
				"give -f to have it numbered",
				key);
		HL_TRY_ALLOC(event->name = hl_arena_printf(adding->arena, "%s_%u", stem, number));
	}
}

static struct hl_error *join_event(struct adding *adding, const char *stem, struct hl_probe_event event,
				   size_t *index)
{
	struct hl_probe_plan *plan = adding->plan;
	bool may_rename = plan->renames;
	hl_vec_foreach (own, &adding->events) {
		const struct hl_probe_event *other = &plan->events.items[own->index];
		if (!hl_equal(own->stem, stem) || !hl_equal(other->group, event.group))
			continue;
		*index = own->index;
		if (hl_equal(other->layout, event.layout))
			return NULL;
		may_rename = true;
	}
	HL_TRY(claim_name(adding, &event, stem, may_rename));
	*index = plan->events.count;
	HL_TRY_ALLOC(hl_vec_push(&plan->events, event) &&
		     hl_vec_push(&adding->events, (struct own_event){ stem, *index }));
	return NULL;
}

static struct hl_error *address_of(struct hl_probe_target *target, const struct hl_site *site,
				   const char **out)
{
	if (target->kind != HL_PROBE_PROGRAM)
		return hl_kernel_place(target, site, out);
	*out = site->semaphore.v ? hl_arena_printf(&target->arena, "%#" PRIx64 "(%#" PRIx64 ")",
						   site->offset.v, site->semaphore.v)
				 : hl_arena_printf(&target->arena, "%#" PRIx64, site->offset.v);
	HL_TRY_ALLOC(*out);
	return NULL;
}

enum field_form { AS_ARGUMENTS, AS_LAYOUT, AS_EXPRESSIONS };

/* NULL if memory runs out. */
static const char *spell_fields(struct hl_arena *arena, const struct hl_probe_fields *fields,
				enum field_form form)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	hl_vec_foreach (field, &fields->all) {
		const struct hl_fetch *fetch = &field->fetch;
		if (field->problem)
			continue;
		if (form == AS_EXPRESSIONS)
			hl_out_printf(&text, " %s", field->expression);
		else
			hl_out_printf(&text, " %s%s=%s%s%s", field->name, fetch->hint,
				      form == AS_LAYOUT ? "" : fetch->source, fetch->type ? ":" : "",
				      fetch->type ?: "");
	}
	return hl_out_string(&text) ? hl_arena_strdup(arena, text.data) : NULL;
}

/* Inlined copies of several functions can begin at one address, which one event may have only once. */
static bool has_point(const struct hl_probe_plan *plan, const struct hl_probe_point *wanted)
{
	hl_vec_foreach (point, &plan->points)
		if (point->event == wanted->event && hl_equal(point->address, wanted->address) &&
		    hl_equal(point->arguments, wanted->arguments))
			return true;
	return false;
}

static struct hl_error *add_point(struct adding *adding, const struct resolved_site *resolved)
{
	struct hl_probe_plan *plan = adding->plan;
	const struct hl_site *site = resolved->site;
	struct hl_probe_event event = {
		.group = group_for(adding, site),
		.place = adding->spec->place.text,
		.is_return = site->is_return,
		.layout = spell_fields(adding->arena, &resolved->fields, AS_LAYOUT),
		.fields = spell_fields(adding->arena, &resolved->fields, AS_EXPRESSIONS),
	};
	struct hl_probe_point point = {
		.arguments = spell_fields(adding->arena, &resolved->fields, AS_ARGUMENTS),
		.label = hl_site_label(plan->target, site),
	};
	const char *stem = stem_for(adding, site);
	HL_TRY_ALLOC(event.group && event.layout && event.fields && point.arguments && point.label && stem);
	HL_TRY(address_of(plan->target, site, &point.address));
	HL_TRY(join_event(adding, stem, event, &point.event));
	HL_TRY_ALLOC(has_point(plan, &point) || hl_vec_push(&plan->points, point));
	return NULL;
}

static struct hl_error *add_spec(struct hl_probe_plan *plan, const struct hl_probe_spec *spec)
{
	HL_AUTO_VEC struct hl_sites sites = { 0 };
	struct hl_place_options options = { plan->no_inlines, hl_arguments_read_variables(spec) };
	HL_TRY(hl_place_resolve(plan->target, &spec->place, options, &sites));
	if (sites.all.count > plan->max_points)
		return hl_error_new(HL_LIMIT, "it stands for %zu places, and --max-probes is %" PRIu64,
				    sites.all.count, plan->max_points);

	HL_CLEANUP(resolved_sites_deinit) struct resolved_sites resolved = { 0 };
	hl_vec_foreach (site, &sites.all) {
		HL_TRY_ALLOC(hl_vec_push(&resolved.all, (struct resolved_site){ site }));
		HL_TRY(hl_probe_fields_resolve(plan->target, site, spec, &hl_vec_last(&resolved.all).fields));
	}
	HL_TRY(report_problems(plan->target, &resolved, false));
	HL_TRY(report_problems(plan->target, &resolved, true));

	HL_CLEANUP(adding_deinit) struct adding adding = { plan, spec, &plan->target->arena };
	hl_vec_foreach (site, &resolved.all)
		HL_TRY(add_point(&adding, site));
	return NULL;
}

struct hl_error *hl_probe_plan_add(struct hl_probe_plan *plan, const struct hl_probe_spec *spec)
{
	return hl_error_wrap(add_spec(plan, spec), "%s", spec->place.text);
}

void hl_probe_write_definition(struct hl_out *out, const struct hl_probe_plan *plan,
			       const struct hl_probe_point *point, const char *group, const char *path)
{
	const struct hl_probe_event *event = &plan->events.items[point->event];
	hl_out_printf(out, "%c:%s/%s ", event->is_return ? 'r' : 'p', group ?: event->group, event->name);
	if (plan->target->kind == HL_PROBE_PROGRAM)
		hl_out_printf(out, "%s:", path ?: plan->target->name);
	hl_out_printf(out, "%s%s", point->address, point->arguments);
}
