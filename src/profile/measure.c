#include "profile/measure.h"

#include "base/text.h"
#include "perfdata/attr.h"

static size_t length_without_modifiers(const char *name)
{
	const char *colon = strrchr(name, ':');
	/* Only perf's recordings can have "b", for counting through BPF. */
	bool has_modifiers = colon && !colon[1 + strspn(colon + 1, HL_MODIFIER_LETTERS "b")];
	return has_modifiers ? (size_t)(colon - name) : strlen(name);
}

static bool is_same_event(const char *a, const char *b)
{
	size_t length = length_without_modifiers(a);
	return length == length_without_modifiers(b) && memcmp(a, b, length) == 0;
}

static struct hl_error *split_groups(const struct hl_profile *profile, struct hl_sections *measures)
{
	HL_AUTO_VEC __typeof__(measures->list) sections = measures->list;
	memset(&measures->list, 0, sizeof measures->list);
	hl_vec_foreach (section, &sections) {
		if (section->kind != HL_SECTION_GROUP) {
			HL_TRY_ALLOC(hl_vec_push(&measures->list, *section));
			continue;
		}
		for (uint32_t i = 0; i < section->event_count; i++) {
			const struct hl_profile_event *event = &profile->events.items[section->events[i]];
			struct hl_section member = { HL_SECTION_EVENT, event->name, &section->events[i], 1 };
			bool is_sampled = event->total.samples || event->dropped.samples;
			HL_TRY_ALLOC(!is_sampled || hl_vec_push(&measures->list, member));
		}
	}
	return NULL;
}

static struct hl_error *keep_named(const char *event, struct hl_sections *measures)
{
	HL_AUTO_OUT struct hl_out others = { 0 };
	bool has_modifiers = event[length_without_modifiers(event)];
	size_t kept = 0;
	hl_vec_foreach (measure, &measures->list) {
		if (has_modifiers ? hl_equal(measure->name, event) : is_same_event(measure->name, event))
			measures->list.items[kept++] = *measure;
		else
			hl_out_printf(&others, "%s%s", others.size ? ", " : "", measure->name);
	}
	measures->list.count = kept;
	HL_TRY_ALLOC(hl_out_string(&others));
	return kept ? NULL
		    : hl_error_new(HL_NOT_FOUND, "there are no samples of %s, only of %s", event,
				   others.data);
}

struct hl_error *hl_measures_find(const struct hl_profile *profile, const char *event,
				  struct hl_sections *measures)
{
	HL_TRY(hl_sections_find(profile, event ? HL_GROUP_NONE : HL_GROUP_AS_RECORDED, measures));
	HL_TRY(split_groups(profile, measures));
	if (!measures->list.count)
		return hl_error_new(HL_NOT_FOUND, "there are no samples");
	return event ? keep_named(event, measures) : NULL;
}

bool hl_measure_is_time(const struct hl_section *measure, const struct hl_profile *profile)
{
	const struct hl_profile_event *event = &profile->events.items[measure->events[0]];
	return event->is_waiting || hl_counts_running_time(event);
}

bool hl_measures_match(const struct hl_section *a, const struct hl_profile *profile_a,
		       const struct hl_section *b, const struct hl_profile *profile_b)
{
	if (hl_measure_is_time(a, profile_a) != hl_measure_is_time(b, profile_b))
		return false;
	/* An export may have made one event of running and waiting time. It has their section's name. */
	if (a->kind != b->kind)
		return hl_equal(a->name, b->name);
	return a->kind == HL_SECTION_WALL_CLOCK || is_same_event(a->name, b->name) ||
	       (hl_counts_running_time(&profile_a->events.items[a->events[0]]) &&
		hl_counts_running_time(&profile_b->events.items[b->events[0]]));
}
