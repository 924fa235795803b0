#include "record/events/modifiers.h"

#include "perfdata/attr.h"

enum { MAX_PRECISION = 3 };

bool hl_are_modifiers(const char *letters)
{
	return *letters && !letters[strspn(letters, HL_MODIFIER_LETTERS)];
}

static void include_privilege(char letter, struct hl_selected_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	if (!event->wishes.has_privilege)
		attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = 1;
	event->wishes.has_privilege = true;
	attr->exclude_user &= letter != 'u';
	attr->exclude_kernel &= letter != 'k';
	attr->exclude_hv &= letter != 'h';
}

struct hl_error *hl_modifiers_apply(const char *letters, bool leads, struct hl_selected_event *event)
{
	if (!hl_are_modifiers(letters))
		return hl_error_new(HL_USAGE, "'%s' is not made of the modifiers u k h I G H p P S D W e",
				    letters);
	struct perf_event_attr *attr = &event->attr;
	unsigned precision = attr->precise_ip;
	for (const char *letter = letters; *letter; letter++) {
		if (strchr("ukh", *letter))
			include_privilege(*letter, event);
		precision += *letter == 'p';
		attr->exclude_idle |= *letter == 'I';
		attr->pinned |= *letter == 'D' && leads;
		attr->exclusive |= *letter == 'e' && leads;
		event->wishes.most_precise |= *letter == 'P';
		event->wishes.sample_read |= *letter == 'S';
		event->wishes.weak_group |= *letter == 'W';
	}
	if (strpbrk(letters, "GH")) {
		attr->exclude_guest = !strchr(letters, 'G');
		attr->exclude_host = !strchr(letters, 'H');
	}
	if (event->wishes.most_precise)
		precision = MAX_PRECISION;
	if (precision > MAX_PRECISION)
		return hl_error_new(HL_USAGE, "the most precise is ppp");
	attr->precise_ip = precision;
	return NULL;
}
