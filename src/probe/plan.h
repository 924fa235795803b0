/* From the text of probes to the events that the kernel is to define. Nothing here needs privilege. */
#pragma once

#include "base/intern.h"
#include "probe/spec.h"
#include "probe/target.h"

/* The kernel lets one event have many points if they all have the same fields. */
struct hl_probe_event {
	const char *group, *name;
	const char *place; /* as the user wrote it */
	bool is_return;
	const char *layout; /* the fields' names and types */
	const char *fields; /* their expressions, for people */
};

struct hl_probe_point {
	size_t event;
	const char *address;   /* a file offset in a program, or else a symbol */
	const char *arguments; /* in the kernel's syntax, each after a space */
	const char *label;     /* "main+12" */
};

struct hl_probe_plan {
	/* Set these first, and the rest to zero. Strings belong to the target. */
	struct hl_probe_target *target;
	bool no_inlines;
	bool renames;		  /* give an event another name if its own is taken */
	uint64_t max_points;	  /* for one probe */
	struct hl_interner taken; /* "GROUP:NAME" of the events that exist or are planned */

	HL_VEC(struct hl_probe_event) events;
	HL_VEC(struct hl_probe_point) points;
};

void hl_probe_plan_deinit(struct hl_probe_plan *plan);
#define HL_AUTO_PROBE_PLAN HL_CLEANUP(hl_probe_plan_deinit)

struct hl_error *hl_probe_plan_add(struct hl_probe_plan *plan, const struct hl_probe_spec *spec) HL_MUST_USE;

/* Writes one line for uprobe_events or kprobe_events, without its end. `group` replaces the event's, and
 * `path` the program's, unless they are NULL. */
void hl_probe_write_definition(struct hl_out *out, const struct hl_probe_plan *plan,
			       const struct hl_probe_point *point, const char *group, const char *path);
