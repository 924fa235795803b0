/*	list  = item {"," item}
 *	item  = event | [NAME] "{" event {"," event} "}" [":" MODIFIERS]
 *	event = WORD ["/" TERMS "/" [":"] [MODIFIERS]] */
#include "record/events/selection.h"

#include "base/intern.h"
#include "base/text.h"
#include "record/events/modifiers.h"
#include "record/events/resolve.h"

struct parser {
	struct hl_selection *selection;
	const struct hl_pmus *pmus;
	const char *at;
};

struct members {
	HL_VEC(struct hl_selected_event) events;
};

static bool accept(struct parser *parser, char expected)
{
	parser->at += strspn(parser->at, " \t\r\n");
	if (*parser->at != expected)
		return false;
	parser->at += 1 + strspn(parser->at + 1, " \t\r\n");
	return true;
}

static struct hl_error *take(struct parser *parser, size_t length, const char **out)
{
	HL_TRY_ALLOC(*out = hl_arena_copy(&parser->selection->arena, parser->at, length));
	parser->at += length;
	return NULL;
}

static struct hl_error *take_word(struct parser *parser, bool with_slashes, const char **out)
{
	return take(parser, strcspn(parser->at, with_slashes ? ",{} \t\r\n" : ",{} \t\r\n/"), out);
}

static struct hl_error *take_terms(struct parser *parser, const char **out)
{
	size_t length = 0;
	for (bool quoted = false; quoted || parser->at[length] != '/'; length++) {
		if (!parser->at[length])
			return hl_error_new(HL_USAGE, "the terms '%s' lack their closing '/'", parser->at);
		quoted ^= parser->at[length] == '\'';
	}
	HL_TRY(take(parser, length, out));
	parser->at++;
	return NULL;
}

static struct hl_error *parse_event(struct parser *parser)
{
	const char *start = parser->at;
	struct hl_event_spelling spelling = { 0 };
	HL_TRY(take_word(parser, hl_starts_with(start, "mem:"), &spelling.word));
	if (!*spelling.word)
		return hl_error_new(HL_USAGE, "expected an event at '%s'", start);
	if (*parser->at == '/') {
		parser->at++;
		HL_TRY(take_terms(parser, &spelling.terms));
		parser->at += *parser->at == ':';
		HL_TRY(take_word(parser, true, &spelling.modifiers));
	}
	spelling.text = hl_arena_copy(&parser->selection->arena, start, (size_t)(parser->at - start));
	HL_TRY_ALLOC(spelling.text);
	return hl_event_resolve(parser->selection, parser->pmus, &spelling);
}

static bool has_pmu(const struct hl_interner *pmus, const char *pmu)
{
	return pmu && hl_interner_find(pmus, pmu, strlen(pmu)) != HL_NO_ID;
}

/* Adds the members as one group, less those that belong to another of the `rivals` than `pmu`. */
static struct hl_error *add_group(struct hl_selection *selection, const struct members *members,
				  const struct hl_interner *rivals, const char *pmu, const char *modifiers)
{
	size_t leader = selection->events.count;
	const char *cpus = NULL;
	hl_vec_foreach (member, &members->events) {
		if (has_pmu(rivals, member->pmu) && !hl_equal(member->pmu, pmu))
			continue;
		struct hl_selected_event event = *member;
		event.leader = (uint32_t)leader;
		if (modifiers)
			HL_TRY(hl_modifiers_apply(modifiers, selection->events.count == leader, &event));
		HL_TRY_ALLOC(hl_vec_push(&selection->events, event));
		cpus = cpus ? cpus : event.cpus;
	}
	selection->events.items[leader].group_size = (uint32_t)(selection->events.count - leader);
	for (size_t i = leader; i < selection->events.count; i++)
		selection->events.items[i].cpus = cpus;
	return NULL;
}

/* Where one spelling gave an event on each of several PMUs, notes them in `rivals`. */
static struct hl_error *parse_member(struct parser *parser, const char *group_name, struct members *members,
				     struct hl_interner *rivals)
{
	struct hl_selection *selection = parser->selection;
	size_t first = selection->events.count;
	HL_TRY(parse_event(parser));
	for (size_t i = first; i < selection->events.count; i++) {
		struct hl_selected_event *event = &selection->events.items[i];
		event->group_name = *group_name ? group_name : NULL;
		HL_TRY_ALLOC(hl_vec_push(&members->events, *event));
		if (event->pmu && selection->events.count > first + 1)
			HL_TRY_ALLOC(hl_intern_string(rivals, event->pmu));
	}
	selection->events.count = first;
	return NULL;
}

/* The kernel cannot schedule two hardware PMUs together, so {cycles,instructions} on a hybrid CPU becomes a
 * group for each kind of core. */
static struct hl_error *parse_group(struct parser *parser)
{
	const char *name, *modifiers = NULL;
	HL_TRY(take_word(parser, false, &name));
	accept(parser, '{');
	HL_AUTO_VEC struct members members = { 0 };
	HL_CLEANUP(hl_interner_deinit) struct hl_interner rivals = { 0 };
	do
		HL_TRY(parse_member(parser, name, &members, &rivals));
	while (accept(parser, ','));
	if (!accept(parser, '}'))
		return hl_error_new(HL_USAGE, "a group lacks its closing '}'");
	if (accept(parser, ':'))
		HL_TRY(take_word(parser, true, &modifiers));

	if (!hl_interner_count(&rivals))
		return add_group(parser->selection, &members, &rivals, "", modifiers);
	hl_vec_foreach (pmu, &rivals.keys)
		HL_TRY(add_group(parser->selection, &members, &rivals, pmu->data, modifiers));
	return NULL;
}

static struct hl_error *parse_list(struct parser *parser)
{
	do {
		bool is_group = parser->at[strcspn(parser->at, ",{}/")] == '{';
		HL_TRY(is_group ? parse_group(parser) : parse_event(parser));
	} while (accept(parser, ','));
	return *parser->at ? hl_error_new(HL_USAGE, "expected a comma before '%s'", parser->at) : NULL;
}

struct hl_error *hl_selection_add(struct hl_selection *selection, const char *text)
{
	HL_AUTO_VEC struct hl_pmus pmus = { 0 };
	HL_TRY(hl_pmus_read(selection->sysfs, &selection->arena, &pmus));
	size_t first = selection->events.count;
	struct parser parser = { selection, &pmus, text + strspn(text, " \t\r\n") };
	struct hl_error *error = parse_list(&parser);
	if (error)
		selection->events.count = first;
	else
		selection->latest = first;
	return error;
}

struct hl_error *hl_selection_filter(struct hl_selection *selection, const char *filter)
{
	bool applied = false;
	for (size_t i = selection->latest; i < selection->events.count; i++) {
		struct hl_selected_event *event = &selection->events.items[i];
		if (!event->trace_system)
			continue;
		event->filter = event->filter ? hl_arena_printf(&selection->arena, "(%s) && (%s)",
								event->filter, filter)
					      : hl_arena_strdup(&selection->arena, filter);
		HL_TRY_ALLOC(event->filter);
		applied = true;
	}
	return applied ? NULL : hl_error_new(HL_USAGE, "--filter must follow an -e that names a tracepoint");
}

void hl_selection_deinit(struct hl_selection *selection)
{
	hl_vec_deinit(&selection->events);
	hl_arena_deinit(&selection->arena);
}

const char *hl_user_mode_suffix(const struct hl_selected_event *selected, const char *name)
{
	bool has_modifiers = !selected->trace_system && strchr(name, ':');
	return has_modifiers || strchr(name, '/') ? "u" : ":u";
}
