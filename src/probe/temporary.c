#include "probe/temporary.h"

#include "base/text.h"

static struct hl_error *select_event(struct hl_selection *selection, const char *group,
				     const struct hl_probe_event *event)
{
	/* The empty terms keep a name such as "up" from passing for modifiers. */
	HL_AUTO_FREE char *text = hl_format("%s:%s//", group, event->name);
	HL_TRY_ALLOC(text);
	HL_TRY(hl_selection_add(selection, text));
	HL_TRY_ALLOC(hl_vec_last(&selection->events).name =
			     hl_arena_printf(&selection->arena, "%s:%s", event->group, event->name));
	return NULL;
}

struct hl_error *hl_temporary_probes_create(const struct hl_probe_plan *plan,
					    struct hl_temporary_probes **out)
{
	HL_OWNED(hl_temporary_probes) *probes = calloc(1, sizeof *probes);
	HL_TRY_ALLOC(probes);
	probes->plan = plan;
	struct hl_probe_group group = hl_probe_own_group();
	if (!*group.text)
		return hl_error_new(HL_NOT_FOUND, "cannot read /proc/self/stat");
	HL_TRY(hl_probe_registry_open(&probes->registry));
	HL_TRY(hl_probe_registry_add(probes->registry, plan, group.text));
	probes->are_defined = true;
	probes->selection.tracefs = probes->registry->tracefs;
	hl_vec_foreach (event, &plan->events)
		HL_TRY(select_event(&probes->selection, group.text, event));
	*out = HL_TAKE(probes);
	return NULL;
}

void hl_temporary_probes_destroy(struct hl_temporary_probes *probes)
{
	if (!probes)
		return;
	const struct hl_probe_target *target = probes->plan->target;
	struct hl_probe_group group = hl_probe_own_group();
	hl_vec_foreach (event, &probes->plan->events)
		if (probes->are_defined)
			hl_warn_error(target->notifier,
				      hl_probe_registry_remove(probes->registry,
							       target->kind != HL_PROBE_PROGRAM, group.text,
							       event->name));
	hl_selection_deinit(&probes->selection);
	hl_probe_registry_destroy(probes->registry);
	free(probes);
}
