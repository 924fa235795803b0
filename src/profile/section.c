#include "profile/section.h"

#include "base/text.h"
#include "perfdata/attr.h"

static bool has_samples(const struct hl_profile_event *event)
{
	return event->total.samples || event->dropped.samples;
}

bool hl_counts_running_time(const struct hl_profile_event *event)
{
	return !event->is_waiting && hl_attr_is_clock(&event->attr);
}

/* How the events are divided: each belongs to the section of its `head`. */
struct division {
	const struct hl_profile *profile;
	enum hl_grouping grouping;
	bool has_groups;
	uint32_t running, waiting; /* the two halves of wall-clock time, or HL_NO_ID */
};

static struct division divide(const struct hl_profile *profile, enum hl_grouping grouping)
{
	struct division division = { profile, grouping, .running = HL_NO_ID, .waiting = HL_NO_ID };
	for (uint32_t index = (uint32_t)profile->events.count; index--;) {
		const struct hl_profile_event *event = &profile->events.items[index];
		division.has_groups |= event->leader != index;
		if (has_samples(event) && hl_counts_running_time(event))
			division.running = index;
		if (has_samples(event) && event->is_waiting)
			division.waiting = index;
	}
	bool is_wanted = grouping == HL_GROUP_AS_RECORDED || grouping == HL_GROUP_WALL_CLOCK;
	if (!is_wanted || division.running == HL_NO_ID || division.waiting == HL_NO_ID)
		division.running = division.waiting = HL_NO_ID;
	return division;
}

static uint32_t head_of(const struct division *division, uint32_t event)
{
	if (event == division->running || event == division->waiting)
		return division->running;
	if (division->grouping == HL_GROUP_NONE || division->grouping == HL_GROUP_WALL_CLOCK)
		return event;
	if (division->grouping == HL_GROUP_ALL && !division->has_groups)
		return 0;
	uint32_t leader = division->profile->events.items[event].leader;
	/* Where inputs group the same events differently, a leader may itself be led. */
	bool is_head = division->profile->events.items[leader].leader == leader;
	return is_head && leader != division->running && leader != division->waiting ? leader : event;
}

static const char *name_section(const struct division *division, const struct hl_section *section,
				struct hl_arena *arena)
{
	const struct hl_profile_event *events = division->profile->events.items;
	const struct hl_profile_event *first = &events[section->events[0]];
	bool has_braces = section->kind == HL_SECTION_WALL_CLOCK ||
			  (section->kind == HL_SECTION_GROUP && division->has_groups);
	HL_AUTO_OUT struct hl_out name = { 0 };

	if (section->kind == HL_SECTION_WALL_CLOCK)
		hl_out_str(&name, "wall-clock { ");
	else if (has_braces)
		hl_out_printf(&name, "%s { ",
			      first->group_name && !hl_equal(first->group_name, "{anon_group}")
				      ? first->group_name
				      : "anon group");
	for (uint32_t i = 0; i < section->event_count; i++)
		hl_out_printf(&name, "%s%s", i ? ", " : "", events[section->events[i]].name);
	if (has_braces)
		hl_out_str(&name, " }");
	const char *text = hl_out_string(&name);
	return text ? hl_arena_strdup(arena, text) : NULL;
}

static struct hl_error *add_section(const struct division *division, uint32_t head,
				    struct hl_sections *sections)
{
	HL_AUTO_VEC HL_VEC(uint32_t) members = { 0 };
	bool is_sampled = false;
	for (uint32_t event = 0; event < division->profile->events.count; event++) {
		if (head_of(division, event) != head)
			continue;
		HL_TRY_ALLOC(hl_vec_push(&members, event));
		is_sampled |= has_samples(&division->profile->events.items[event]);
	}
	if (!is_sampled)
		return NULL;

	struct hl_section section = {
		.kind = head == division->running ? HL_SECTION_WALL_CLOCK
			: members.count > 1	  ? HL_SECTION_GROUP
						  : HL_SECTION_EVENT,
		.events = hl_arena_copy(&sections->arena, members.items, members.count * sizeof(uint32_t)),
		.event_count = (uint32_t)members.count,
	};
	HL_TRY_ALLOC(section.events);
	HL_TRY_ALLOC(section.name = name_section(division, &section, &sections->arena));
	HL_TRY_ALLOC(hl_vec_push(&sections->list, section));
	return NULL;
}

struct hl_error *hl_sections_find(const struct hl_profile *profile, enum hl_grouping grouping,
				  struct hl_sections *sections)
{
	struct division division = divide(profile, grouping);
	for (uint32_t event = 0; event < profile->events.count; event++) {
		if (head_of(&division, event) == event)
			HL_TRY(add_section(&division, event, sections));
	}
	return NULL;
}

void hl_sections_deinit(struct hl_sections *sections)
{
	hl_vec_deinit(&sections->list);
	hl_arena_deinit(&sections->arena);
}

uint32_t hl_section_column(const struct hl_section *section, uint32_t event)
{
	for (uint32_t i = 0; i < section->event_count; i++) {
		if (section->events[i] == event)
			return section->kind == HL_SECTION_GROUP ? i : 0;
	}
	return HL_NO_ID;
}

struct hl_weight hl_section_total(const struct hl_section *section, const struct hl_profile *profile,
				  uint32_t column)
{
	struct hl_weight total = { 0 };
	for (uint32_t i = 0; i < section->event_count; i++) {
		if (section->kind == HL_SECTION_GROUP && i != column)
			continue;
		hl_weight_add(&total, profile->events.items[section->events[i]].total);
		hl_weight_add(&total, profile->events.items[section->events[i]].dropped);
	}
	return total;
}

bool hl_section_has_stacks(const struct hl_section *section, const struct hl_profile *profile)
{
	for (uint32_t i = 0; i < section->event_count; i++) {
		if (profile->events.items[section->events[i]].has_stacks)
			return true;
	}
	return false;
}
