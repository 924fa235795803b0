#include "profile/findings.h"

#include "base/map.h"
#include "base/text.h"
#include "binary/dwarf/dwarf.h"

struct slot {
	uint32_t finding;		     /* its index, plus one */
	const struct hl_tally *last_counted; /* a stack counts once, however many of its frames are touched */
};

struct collector {
	const struct hl_profile *profile;
	struct hl_names *names;
	struct hl_findings *findings;
	HL_MAP(struct slot) slots;
	const struct hl_tally *tally;
};

static void collector_deinit(struct collector *collector)
{
	hl_map_deinit(&collector->slots);
}

/* Each piece of JIT code is an image, but all of a process's make one finding. */
static uint64_t identify(const struct hl_finding *finding, const char *dso)
{
	const struct hl_image_info *info = finding->image ? hl_image_info(finding->image) : NULL;
	uint64_t subject = info && info->kind == HL_IMAGE_JITTED ? (uintptr_t)dso : (uintptr_t)info;
	return subject << 8 | finding->kind << 4 | finding->stack_end;
}

static struct hl_error *count(struct collector *collector, struct hl_finding model, const char *dso,
			      bool is_caller)
{
	struct slot *slot = hl_map_insert(&collector->slots, identify(&model, dso));
	HL_TRY_ALLOC(slot);
	if (!slot->finding) {
		model.example = collector->tally;
		HL_TRY_ALLOC(hl_vec_push(&collector->findings->all, model));
		slot->finding = (uint32_t)collector->findings->all.count;
	}
	struct hl_finding *finding = &collector->findings->all.items[slot->finding - 1];
	if (slot->last_counted != collector->tally)
		*(is_caller ? &finding->as_caller : &finding->samples) += collector->tally->weight.samples;
	slot->last_counted = collector->tally;
	return NULL;
}

static struct hl_error *count_function(struct collector *collector, enum hl_finding_kind kind,
				       const struct hl_function *function, bool is_caller)
{
	return count(collector, (struct hl_finding){ kind, function->image }, function->dso, is_caller);
}

/* A file with DWARF still has code without lines, such as stubs and start-up code. That is no finding. */
static struct hl_error *judge_lines(struct collector *collector, const struct hl_place *place, bool is_caller)
{
	const struct hl_function *function = place->function;
	struct hl_dwarf *dwarf = hl_image_dwarf(function->image);
	if (dwarf && hl_dwarf_problem(dwarf))
		return count_function(collector, HL_FINDING_PARTIAL_DWARF, function, is_caller);
	if (dwarf || place->file || hl_image_info(function->image)->kind == HL_IMAGE_IMPORTED)
		return NULL;
	return count_function(collector, HL_FINDING_NO_LINES, function, is_caller);
}

static struct hl_error *judge_place(struct collector *collector, const struct hl_place *place, bool is_caller)
{
	const struct hl_function *function = place->function;
	if (!function->image)
		return count_function(collector, HL_FINDING_UNMAPPED, function, is_caller);
	if (!function->is_named)
		return count_function(collector, HL_FINDING_NO_NAMES, function, is_caller);
	if (function->symbol.is_ambiguous)
		HL_TRY(count_function(collector, HL_FINDING_AMBIGUOUS, function, is_caller));
	if (hl_image_trust(function->image) == HL_IMAGE_UNVERIFIED)
		HL_TRY(count_function(collector, HL_FINDING_UNVERIFIED, function, is_caller));
	return judge_lines(collector, place, is_caller);
}

static struct hl_error *judge_stack_end(struct collector *collector, const struct hl_function *outermost)
{
	enum hl_stack_end end = collector->tally->origin->stack_end;
	struct hl_finding model = { HL_FINDING_CUT, .stack_end = end };
	if (!collector->profile->events.items[collector->tally->event].has_stacks)
		model.kind = HL_FINDING_NO_STACKS;
	else if (end == HL_STACK_WHOLE)
		return NULL;
	else if (!hl_stack_is_cut(end))
		model.kind = end == HL_STACK_RECONSTRUCTED ? HL_FINDING_RECONSTRUCTED : HL_FINDING_UNCHECKED;
	else if (end == HL_STACK_CUT_NO_TABLES || end == HL_STACK_CUT_NO_FILE || end == HL_STACK_CUT_BAD_RULE)
		model.image = outermost->image;
	return count(collector, model, outermost->dso, false);
}

static struct hl_error *judge_tally(struct collector *collector)
{
	struct hl_stack stack = hl_profile_stack(collector->profile, collector->tally->stack);
	const struct hl_function *function = NULL;
	bool runs_python = false, has_jit_code = false;
	for (uint32_t i = 0; i < stack.depth; i++) {
		struct hl_places places;
		HL_TRY(hl_names_places(collector->names, stack.frames[i], &places));
		const struct hl_place *holder = &places.items[places.count - 1];
		HL_TRY(judge_place(collector, holder, i > 0));
		function = holder->function;
		runs_python |= hl_equal(function->name, "_PyEval_EvalFrameDefault");
		has_jit_code |= hl_starts_with(function->dso, "[JIT]");
	}
	if (runs_python && !has_jit_code)
		HL_TRY(count(collector, (struct hl_finding){ HL_FINDING_INTERPRETED }, NULL, false));
	return function ? judge_stack_end(collector, function) : NULL;
}

static int compare_costs(const void *left, const void *right)
{
	const struct hl_finding *a = left, *b = right;
	if (a->samples != b->samples)
		return HL_COMPARE(b->samples, a->samples);
	if (a->kind != b->kind)
		return HL_COMPARE(a->kind, b->kind);
	return HL_COMPARE(b->as_caller, a->as_caller) ?: HL_COMPARE(a->example, b->example);
}

struct hl_error *hl_findings_collect(const struct hl_profile *profile, struct hl_names *names,
				     struct hl_findings *out)
{
	HL_CLEANUP(collector_deinit) struct collector collector = { profile, names, out };
	hl_vec_foreach (tally, &profile->tallies) {
		collector.tally = tally;
		HL_TRY(judge_tally(&collector));
	}
	if (profile->lost_samples)
		HL_TRY_ALLOC(hl_vec_push(
			&out->all, (struct hl_finding){ HL_FINDING_LOST, .samples = profile->lost_samples }));
	hl_vec_sort(&out->all, compare_costs);
	return NULL;
}
