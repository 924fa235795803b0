#include "view/export/export.h"

#include "profile/measure.h"

static struct hl_error *create(struct hl_names *names, const struct hl_export_options *options,
			       struct hl_export **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	(*out)->options = *options;
	HL_TRY(hl_stack_tree_init(&(*out)->tree, names, options->detail));
	(*out)->tree.hides_inlined = options->hides_inlined;
	return NULL;
}

void hl_export_destroy(struct hl_export *export)
{
	if (!export)
		return;
	hl_stack_tree_deinit(&export->tree);
	hl_vec_deinit(&export->measures);
	hl_vec_deinit(&export->threads);
	hl_vec_deinit(&export->stacks);
	hl_timeline_deinit(&export->timeline);
	hl_interner_deinit(&export->thread_keys);
	hl_out_deinit(&export->text);
	free(export);
}

void hl_export_thread_name(const struct hl_export *export, uint32_t thread, struct hl_out *out)
{
	const struct hl_export_thread *named = &export->threads.items[thread];
	hl_out_str(out, named->comm ? named->comm : "[unknown]");
	if (named->tid != UINT32_MAX)
		hl_out_printf(out, " %u", named->tid);
	if (export->has_several_hosts && named->host)
		hl_out_printf(out, " on %s", named->host);
}

static struct hl_error *find_thread(struct hl_export *export, const struct hl_tally *tally, uint32_t *out)
{
	struct hl_export_thread thread = { tally->origin->comm, tally->origin->host, tally->origin->pid,
					   tally->origin->tid };
	struct hl_export_thread key = thread;
	if (thread.tid != UINT32_MAX)
		key.comm = NULL;
	*out = hl_intern(&export->thread_keys, &key, sizeof key);
	HL_TRY_ALLOC(*out != HL_NO_ID &&
		     hl_vec_resize(&export->threads, hl_interner_count(&export->thread_keys)));
	export->threads.items[*out] = thread;
	return NULL;
}

static struct hl_error *enter_label(struct hl_export *export, enum hl_label_kind kind, uint32_t *node)
{
	const char *name = hl_out_string(&export->text);
	HL_TRY_ALLOC(name);
	export->text.size = 0;
	return hl_stack_tree_enter_label(&export->tree, kind, name, node);
}

static struct hl_error *enter_root(struct hl_export *export, struct hl_export_stack *stack)
{
	const char *name = export->options.root == HL_ROOT_HOST ? stack->tally->origin->host
								: stack->tally->origin->comm;
	if (export->options.root == HL_ROOT_THREAD)
		hl_export_thread_name(export, stack->thread, &export->text);
	else
		hl_out_str(&export->text, name && *name ? name : "[unknown]");
	return enter_label(export, HL_LABEL_GROUP, &stack->node);
}

static struct hl_error *add_stack(struct hl_export *export, const struct hl_profile *profile,
				  const struct hl_tally *tally, uint32_t measure)
{
	struct hl_export_stack stack = {
		.node = HL_ROOT,
		.measure = measure,
		.weight = tally->weight,
		.tally = tally,
		.event = &profile->events.items[tally->event],
	};
	HL_TRY(find_thread(export, tally, &stack.thread));
	if (export->options.root != HL_ROOT_NOTHING)
		HL_TRY(enter_root(export, &stack));
	if (export->options.marks_cuts && hl_stack_is_cut(tally->origin->stack_end)) {
		hl_out_printf(&export->text, "[cut: %s]", hl_stack_end_describe(tally->origin->stack_end));
		HL_TRY(enter_label(export, HL_LABEL_CUT, &stack.node));
	}
	HL_TRY(hl_stack_tree_enter_stack(&export->tree, hl_profile_stack(profile, tally->stack),
					 &stack.node));
	HL_TRY_ALLOC(hl_vec_push(&export->stacks, stack));
	return NULL;
}

/* Adds the profile's stacks of one measure, as part of the export's measure `index`. */
static struct hl_error *add_stacks(struct hl_export *export, const struct hl_profile *profile,
				   const struct hl_section *measure, uint32_t index)
{
	hl_vec_foreach (tally, &profile->tallies) {
		if (hl_section_column(measure, tally->event) != HL_NO_ID)
			HL_TRY(add_stack(export, profile, tally, index));
	}
	return NULL;
}

static struct hl_error *take_timeline(struct hl_export *export, const struct hl_profile *profile,
				      struct hl_timeline *timeline)
{
	export->timeline = *timeline;
	*timeline = (struct hl_timeline){ 0 };
	HL_AUTO_VEC HL_VEC(uint32_t) positions = { 0 }; /* in `stacks`, counted from 1; by tally */
	HL_TRY_ALLOC(hl_vec_resize(&positions, profile->tallies.count));
	for (uint32_t i = 0; i < export->stacks.count; i++)
		positions.items[export->stacks.items[i].tally - profile->tallies.items] = i + 1;
	hl_vec_keep_if(moment, &export->timeline.moments, positions.items[moment->tally]);
	hl_vec_foreach (moment, &export->timeline.moments)
		moment->tally = positions.items[moment->tally] - 1;
	return NULL;
}

struct hl_error *hl_export_from_profile(const struct hl_profile *profile, const struct hl_sections *measures,
					struct hl_timeline *timeline, struct hl_names *names,
					const struct hl_export_options *options, struct hl_export **out)
{
	HL_OWNED(hl_export) *export = NULL;
	HL_TRY(create(names, options, &export));
	hl_vec_foreach (tally, &profile->tallies)
		export->has_several_hosts |= tally->origin->host != profile->tallies.items[0].origin->host;
	hl_vec_foreach (measure, &measures->list) {
		HL_TRY(add_stacks(export, profile, measure, (uint32_t) export->measures.count));
		enum hl_unit unit = hl_measure_is_time(measure, profile) ? HL_UNIT_NS : HL_UNIT_COUNT;
		HL_TRY_ALLOC(
			hl_vec_push(&export->measures, (struct hl_export_measure){ measure->name, unit, 1 }));
	}
	HL_TRY(take_timeline(export, profile, timeline));
	HL_TRY(hl_trust_measure(profile, names, &export->trust[0]));
	*out = HL_TAKE(export);
	return NULL;
}

struct hl_error *hl_export_from_diff(const struct hl_diff *diff, const struct hl_diff_run *runs,
				     size_t run_count, struct hl_names *names,
				     const struct hl_export_options *options, struct hl_export **out)
{
	HL_OWNED(hl_export) *export = NULL;
	HL_TRY(create(names, options, &export));
	export->diff = diff;
	for (int side = 0; side < HL_SIDE_COUNT; side++) {
		double whole = side == HL_BEFORE ? diff->whole.before : diff->whole.after;
		double divisor = diff->noise.runs[side] * (diff->options.relative && whole > 0 ? whole : 1);
		struct hl_export_measure measure = { hl_side_name(side), hl_diff_unit(diff), 1 / divisor };
		HL_TRY_ALLOC(hl_vec_push(&export->measures, measure));
		export->trust[side] = diff->trust[side];
	}
	for (size_t i = 0; i < run_count; i++)
		HL_TRY(add_stacks(export, runs[i].profile, runs[i].measure, runs[i].side));
	*out = HL_TAKE(export);
	return NULL;
}

uint64_t *hl_export_node_periods(const struct hl_export *export, uint32_t measure, bool total)
{
	uint64_t *periods = calloc(export->tree.nodes.count, sizeof *periods);
	if (!periods)
		return NULL;
	hl_vec_foreach (stack, &export->stacks) {
		if (stack->measure == measure)
			periods[stack->node] += stack->weight.period;
	}
	for (size_t node = export->tree.nodes.count; total && --node > HL_ROOT;)
		periods[export->tree.nodes.items[node].parent] += periods[node];
	return periods;
}
