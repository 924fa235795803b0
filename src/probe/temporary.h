/* Probes that last for one run. They are defined in a group that names this process, so that if it is killed,
 * the next run can tell that they are nobody's. */
#pragma once

#include "probe/registry.h"
#include "record/events/selection.h"

struct hl_temporary_probes {
	/* An event for each of the plan's, in its order and under its name. */
	struct hl_selection selection;

	/* private */
	const struct hl_probe_plan *plan;
	struct hl_probe_registry *registry;
	bool are_defined;
};

/* The plan must outlive the probes. */
struct hl_error *hl_temporary_probes_create(const struct hl_probe_plan *plan,
					    struct hl_temporary_probes **out) HL_MUST_USE;
/* Close their events first, or the kernel will not let them go. */
void hl_temporary_probes_destroy(struct hl_temporary_probes *probes);
HL_DEFINE_OWNED(hl_temporary_probes)
