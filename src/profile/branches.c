#include "profile/branches.h"

#include "profile/table.h"

enum {
	KEPT_FLAGS = HL_BRANCH_MISPREDICTED | HL_BRANCH_IN_TRANSACTION | HL_BRANCH_ABORT | HL_BRANCH_CYCLES,
};

bool hl_attr_has_branches(const struct perf_event_attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
	       !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}

static struct hl_error *locate(struct hl_stream *stream, const struct hl_sample *sample,
			       const struct hl_branch *branch, struct hl_branch_key *out)
{
	uint8_t cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	out->from = hl_stream_frame(stream, sample, cpu_mode, (struct hl_addr){ branch->from });
	out->to = hl_stream_frame(stream, sample, cpu_mode, (struct hl_addr){ branch->to });
	out->flags = (uint32_t)branch->flags & KEPT_FLAGS;
	HL_TRY_ALLOC(out->from != HL_NO_ID && out->to != HL_NO_ID);
	return NULL;
}

struct hl_error *hl_branch_counts_add(struct hl_branch_counts *branches, struct hl_stream *stream,
				      const struct hl_hit *hit, uint32_t tally)
{
	for (uint32_t i = 0; i < hit->sample->branches.count; i++) {
		struct hl_branch_key key = { .tally = tally };
		HL_TRY(locate(stream, hit->sample, &hit->sample->branches.items[i], &key));
		uint32_t id = hl_intern(&branches->keys, &key, sizeof key);
		HL_TRY_ALLOC(id != HL_NO_ID &&
			     (id < branches->counts.count || hl_vec_push(&branches->counts, 0)));
		branches->counts.items[id]++;
	}
	return NULL;
}

void hl_branch_counts_deinit(struct hl_branch_counts *branches)
{
	hl_interner_deinit(&branches->keys);
	hl_vec_deinit(&branches->counts);
}

static struct hl_error *note_branch(struct hl_branch_history *history, const struct hl_branch_key *ends,
				    uint64_t flags)
{
	struct hl_branch_site *site = hl_map_insert(&history->sites, ends->from);
	HL_TRY_ALLOC(site);
	site->timed += hl_branch_cycles(flags) != 0;
	site->cycles += hl_branch_cycles(flags);

	HL_TRY_ALLOC(site = hl_map_insert(&history->sites, ends->to));
	site->judged += (flags & (HL_BRANCH_PREDICTED | HL_BRANCH_MISPREDICTED)) != 0;
	site->predicted += (flags & HL_BRANCH_PREDICTED) != 0;
	return NULL;
}

struct hl_error *hl_branch_history_trace(struct hl_branch_history *history, struct hl_stream *stream,
					 struct hl_hit *hit)
{
	history->path.count = 0;
	HL_TRY_ALLOC(hl_vec_push(&history->path, hit->leaf));
	for (uint32_t i = 0; i < hit->sample->branches.count; i++) {
		const struct hl_branch *branch = &hit->sample->branches.items[i];
		if (!branch->from && !branch->to) /* a register that was never filled */
			continue;
		struct hl_branch_key ends;
		HL_TRY(locate(stream, hit->sample, branch, &ends));
		HL_TRY(note_branch(history, &ends, branch->flags));
		HL_TRY_ALLOC(hl_vec_push(&history->path, ends.to) && hl_vec_push(&history->path, ends.from));
	}
	if (hit->stack.depth > 1)
		HL_TRY_ALLOC(hl_vec_extend(&history->path, hit->stack.frames + 1, hit->stack.depth - 1));
	hit->stack = (struct hl_stack){ history->path.items, (uint32_t)history->path.count };
	return NULL;
}

void hl_branch_history_describe(const struct hl_branch_history *history, hl_frame_id frame,
				struct hl_out *out)
{
	const struct hl_branch_site *site = hl_map_find(&history->sites, frame);
	bool was_mispredicted = site && site->predicted < site->judged;
	if (!was_mispredicted && !(site && site->timed))
		return;
	hl_out_str(out, " (");
	if (was_mispredicted)
		hl_out_printf(out, "predicted:%.1f%%%s", hl_percent(site->predicted, site->judged),
			      site->timed ? " " : "");
	if (site->timed) {
		hl_out_str(out, "cycles:");
		hl_out_unsigned(out, site->cycles / site->timed, 0);
	}
	hl_out_char(out, ')');
}

void hl_branch_history_deinit(struct hl_branch_history *history)
{
	hl_map_deinit(&history->sites);
	hl_vec_deinit(&history->path);
}
