/* The kernel's own lists of probes, uprobe_events and kprobe_events in tracefs. They belong to the whole
 * machine, so every change here names exactly the event that it is about. */
#pragma once

#include "probe/plan.h"

/* One line of a list. An event with several points has several. */
struct hl_defined_probe {
	bool is_kernel, is_return;
	const char *group, *name;
	const char *place;     /* "/bin/sh:0x1234(0x5678)" or "vfs_read+8" */
	const char *arguments; /* "" if it has none */
};

struct hl_probe_registry {
	char *tracefs;
	HL_VEC(struct hl_defined_probe) probes; /* as they were when it was opened */
	struct hl_arena arena;
};

/* Also removes the probes that killed one-step runs have left, as far as it may. */
struct hl_error *hl_probe_registry_open(struct hl_probe_registry **out) HL_MUST_USE;
void hl_probe_registry_destroy(struct hl_probe_registry *registry);
HL_DEFINE_OWNED(hl_probe_registry)

/* Tells a plan which names are taken. Defining one again would add a point to somebody else's event. */
struct hl_error *hl_probe_registry_reserve(const struct hl_probe_registry *registry,
					   struct hl_probe_plan *plan) HL_MUST_USE;
/* Defines all of the plan's events, or none. `group` replaces theirs, unless it is NULL. */
struct hl_error *hl_probe_registry_add(const struct hl_probe_registry *registry,
				       const struct hl_probe_plan *plan, const char *group) HL_MUST_USE;
struct hl_error *hl_probe_registry_remove(const struct hl_probe_registry *registry, bool is_kernel,
					  const char *group, const char *name) HL_MUST_USE;

/* Whether "[GROUP:]EVENT", with wildcards, means this probe. */
bool hl_probe_is_named(const struct hl_defined_probe *probe, const char *pattern);
/* Whether the pattern is its "GROUP:EVENT" to the letter. */
bool hl_probe_is_spelt_out(const struct hl_defined_probe *probe, const char *pattern);
/* Whether `hotline probe` added it, to stay. */
bool hl_probe_is_ours(const struct hl_probe_registry *registry, const struct hl_defined_probe *probe);

struct hl_probe_group {
	char text[64];
};

/* The group for the probes that last only as long as this process. */
struct hl_probe_group hl_probe_own_group(void);
