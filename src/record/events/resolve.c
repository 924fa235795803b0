/* The syntax is ambiguous: "a:b" may be an event and its modifiers, a tracepoint, or a libpfm4 event and its
 * unit mask. Each reading is tried in that order, and the first that gives an event wins. */
#include "record/events/resolve.h"

#include <linux/hw_breakpoint.h>

#include "base/text.h"
#include "record/events/generic.h"
#include "record/events/modifiers.h"
#include "record/events/pfm.h"
#include "record/events/terms.h"
#include "record/events/tracefs.h"

struct resolver {
	struct hl_selection *selection;
	struct hl_arena *arena;
	const struct hl_pmus *pmus;
	const char *text;
	char *word;		       /* without its modifiers */
	const char *terms, *modifiers; /* "" if there are none */
	bool found;
};

static struct hl_selected_event blank_event(const char *name)
{
	return (struct hl_selected_event){
		.attr = { .size = PERF_ATTR_SIZE_VER7, .exclude_guest = 1 },
		.name = name,
		.unit = "",
		.scale = 1,
	};
}

/* `pmu` is the one whose terms apply, or NULL. */
static struct hl_error *add(struct resolver *resolver, struct hl_selected_event event,
			    const struct hl_sysfs_pmu *pmu)
{
	HL_TRY_ALLOC(event.name);
	HL_TRY(hl_terms_apply(resolver->terms, pmu, resolver->arena, &event));
	if (*resolver->modifiers)
		HL_TRY(hl_modifiers_apply(resolver->modifiers, true, &event));
	event.leader = (uint32_t)resolver->selection->events.count;
	HL_TRY_ALLOC(hl_vec_push(&resolver->selection->events, event));
	resolver->found = true;
	return NULL;
}

/* An event of `pmu`, named as the user would spell it for that PMU alone. */
static struct hl_selected_event pmu_event(const struct resolver *resolver, const struct hl_sysfs_pmu *pmu,
					  const char *event_name)
{
	const char *comma = *event_name && *resolver->terms ? "," : "";
	struct hl_selected_event event =
		blank_event(hl_arena_printf(resolver->arena, "%s/%s%s%s/%s", pmu->name, event_name, comma,
					    resolver->terms, resolver->modifiers));
	event.attr.type = pmu->type;
	/* Most PMUs outside the cores refuse to exclude anything. */
	event.attr.exclude_guest = pmu->is_core || pmu->type < PERF_TYPE_MAX;
	event.pmu = pmu->name;
	event.cpus = pmu->cpus;
	event.is_uncore = pmu->is_uncore;
	return event;
}

static struct hl_error *add_for_each_core(struct resolver *resolver, const struct perf_event_attr *generic)
{
	hl_vec_foreach (pmu, &resolver->pmus->all) {
		if (!pmu->is_core)
			continue;
		struct hl_selected_event event = pmu_event(resolver, pmu, resolver->word);
		event.attr.config = generic->config;
		if (generic->type != PERF_TYPE_RAW) {
			event.attr.type = generic->type;
			hl_bind_to_core(&event.attr, pmu);
		}
		HL_TRY(add(resolver, event, NULL));
	}
	return NULL;
}

static struct hl_error *try_generic(struct resolver *resolver)
{
	struct hl_selected_event event = blank_event(resolver->text);
	uint64_t code;
	if (hl_parse_raw_event(resolver->word, &code)) {
		event.attr.type = PERF_TYPE_RAW;
		event.attr.config = code;
	} else if (!hl_generic_event_find(resolver->word, &event.attr)) {
		return NULL;
	}
	if (event.attr.type != PERF_TYPE_SOFTWARE && resolver->pmus->core_count > 1)
		return add_for_each_core(resolver, &event.attr);
	return add(resolver, event, NULL);
}

static struct hl_error *try_pmus(struct resolver *resolver)
{
	if (!strchr(resolver->text, '/'))
		return NULL;
	hl_vec_foreach (pmu, &resolver->pmus->all)
		if (hl_pmu_matches(pmu, resolver->word))
			HL_TRY(add(resolver, pmu_event(resolver, pmu, ""), pmu));
	return NULL;
}

/* An alias with no PMU before it means that event on every PMU that has it. */
static struct hl_error *try_aliases(struct resolver *resolver)
{
	struct hl_selection *selection = resolver->selection;
	size_t first = selection->events.count;
	const char *name = NULL;
	hl_vec_foreach (pmu, &resolver->pmus->all) {
		struct hl_selected_event event = pmu_event(resolver, pmu, resolver->word);
		if (!hl_pmu_alias(pmu, resolver->arena, resolver->word, &event))
			continue;
		name = event.name;
		HL_TRY(hl_terms_apply(resolver->word, pmu, resolver->arena, &event));
		HL_TRY(add(resolver, event, pmu));
	}
	if (selection->events.count == first + 1 && hl_vec_last(&selection->events).name == name)
		hl_vec_last(&selection->events).name = resolver->text;
	return NULL;
}

static struct hl_error *add_tracepoint(void *context, const char *system, const char *name)
{
	struct resolver *resolver = context;
	struct hl_selected_event event = blank_event(hl_arena_printf(resolver->arena, "%s:%s", system, name));
	uint64_t id;
	HL_TRY(hl_tracefs_id(resolver->selection->tracefs, system, name, &id));
	event.attr.type = PERF_TYPE_TRACEPOINT;
	event.attr.config = id;
	event.trace_system = hl_arena_strdup(resolver->arena, system);
	event.trace_name = hl_arena_strdup(resolver->arena, name);
	HL_TRY_ALLOC(event.trace_system && event.trace_name);
	return add(resolver, event, NULL);
}

static struct hl_error *try_tracepoints(struct resolver *resolver)
{
	const char *colon = strchr(resolver->word, ':');
	if (!colon || strchr(colon + 1, ':'))
		return NULL;
	struct hl_selection *selection = resolver->selection;
	if (!selection->tracefs) {
		HL_AUTO_FREE char *tracefs = NULL;
		HL_TRY(hl_tracefs_find(&tracefs));
		HL_TRY_ALLOC(selection->tracefs = hl_arena_strdup(resolver->arena, tracefs));
	}
	const char *system = hl_arena_copy(resolver->arena, resolver->word, (size_t)(colon - resolver->word));
	HL_TRY_ALLOC(system);
	return hl_tracefs_each(selection->tracefs, system, colon + 1,
			       &(struct hl_tracepoint_visitor){ add_tracepoint, resolver });
}

static struct hl_error *try_pfm(struct resolver *resolver)
{
	struct hl_selected_event event = blank_event(resolver->text);
	HL_OWNED(hl_error) *error = hl_pfm_encode(resolver->word, &event.attr);
	if (error)
		return error->code == HL_NOT_FOUND ? NULL : HL_TAKE(error);
	hl_vec_foreach (pmu, &resolver->pmus->all) {
		if (pmu->type == event.attr.type && pmu->cpus) {
			event.pmu = pmu->name;
			event.cpus = pmu->cpus;
			event.is_uncore = pmu->is_uncore;
			event.attr.exclude_guest = pmu->is_core;
		}
	}
	return add(resolver, event, NULL);
}

/* mem:ADDRESS[/LENGTH][:ACCESS] */
static struct hl_error *add_breakpoint(struct resolver *resolver)
{
	char *access = resolver->word + strlen("mem:");
	char *length_text = strsep(&access, ":");
	const char *address_text = strsep(&length_text, "/");
	if (!access)
		access = "rw";
	bool executes = hl_equal(access, "x");
	uint64_t address, length = executes ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	if (!hl_parse_unsigned(address_text, 0, &address) ||
	    (length_text && !hl_parse_unsigned(length_text, 10, &length)) ||
	    (!executes && (!*access || access[strspn(access, "rw")])))
		return hl_error_new(HL_USAGE, "a breakpoint is mem:ADDRESS[/LENGTH][:r, :w, :rw or :x]");

	struct hl_selected_event event = blank_event(resolver->text);
	event.attr.type = PERF_TYPE_BREAKPOINT;
	event.attr.bp_addr = address;
	event.attr.bp_len = length;
	event.attr.bp_type = executes ? HW_BREAKPOINT_X
				      : (strchr(access, 'r') ? HW_BREAKPOINT_R : 0) |
						(strchr(access, 'w') ? HW_BREAKPOINT_W : 0);
	event.attr.sample_period = 1;
	return add(resolver, event, NULL);
}

/* A generic event followed by a colon was most likely meant to have modifiers. */
static struct hl_error *check_modifiers(const struct resolver *resolver)
{
	struct hl_selected_event event = { 0 };
	char *rest = hl_arena_strdup(resolver->arena, resolver->word);
	HL_TRY_ALLOC(rest);
	const char *head = strsep(&rest, ":");
	return rest && hl_generic_event_find(head, &event.attr) ? hl_modifiers_apply(rest, true, &event)
								: NULL;
}

const char *const hl_tool_event_names[HL_TOOL_END] = { NULL, "duration_time", "user_time", "system_time" };

static struct hl_error *add_tool_event(struct resolver *resolver, enum hl_tool_event tool)
{
	if (!resolver->selection->accepts_tool_events)
		return hl_error_new(HL_USAGE, "only `hotline stat` measures it");
	struct hl_selected_event event = blank_event(hl_tool_event_names[tool]);
	event.tool = tool;
	event.unit = "ns";
	return add(resolver, event, NULL);
}

static struct hl_error *try_each_reading(struct resolver *resolver)
{
	if (hl_starts_with(resolver->word, "mem:"))
		return add_breakpoint(resolver);
	for (enum hl_tool_event tool = HL_TOOL_DURATION; tool < HL_TOOL_END; tool++) {
		if (hl_equal(resolver->word, hl_tool_event_names[tool]))
			return add_tool_event(resolver, tool);
	}
	HL_TRY(try_generic(resolver));
	if (!resolver->found)
		HL_TRY(try_pmus(resolver));
	if (!resolver->found)
		HL_TRY(try_aliases(resolver));
	if (resolver->found)
		return NULL;

	/* A libpfm4 name needs no tracefs, so a missing one is told only if that reading fails too. */
	HL_OWNED(hl_error) *tracefs_error = try_tracepoints(resolver);
	if (resolver->found)
		return HL_TAKE(tracefs_error);
	HL_OWNED(hl_error) *pfm_error = try_pfm(resolver);
	if (resolver->found)
		return NULL;
	HL_TRY(check_modifiers(resolver));
	if (pfm_error || tracefs_error)
		return pfm_error ? HL_TAKE(pfm_error) : HL_TAKE(tracefs_error);
	return hl_error_new(HL_USAGE, "there is no such event here; `hotline list` shows what there is");
}

/* A probe is named after a function, which may well be called "h" or "pup". */
static bool is_probe_name(const char *word, const char *last_colon)
{
	return strchr(word, ':') == last_colon &&
	       (hl_starts_with(word, "probe") || hl_starts_with(word, "sdt_"));
}

struct hl_error *hl_event_resolve(struct hl_selection *selection, const struct hl_pmus *pmus,
				  const struct hl_event_spelling *spelling)
{
	struct resolver resolver = {
		.selection = selection,
		.arena = &selection->arena,
		.pmus = pmus,
		.text = spelling->text,
		.word = hl_arena_strdup(&selection->arena, spelling->word),
		.terms = spelling->terms ? spelling->terms : "",
		.modifiers = spelling->modifiers ? spelling->modifiers : "",
	};
	HL_TRY_ALLOC(resolver.word);
	char *colon = strrchr(resolver.word, ':');
	if (!spelling->terms && colon && hl_are_modifiers(colon + 1) &&
	    !is_probe_name(resolver.word, colon)) {
		*colon = '\0';
		resolver.modifiers = colon + 1;
	}
	return hl_error_wrap(try_each_reading(&resolver), "event '%s'", spelling->text);
}
