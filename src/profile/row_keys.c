#include "profile/row_keys.h"

#include "profile/branches.h"

#define KEY(name) (1u << HL_SORT_##name)

enum parent_verdict { NOT_TRIED, MATCHES, DIFFERS };

/* Which fields of a struct hl_code_key to fill. */
struct code_fields {
	bool dso, function, file, line;
};

struct hl_error *hl_row_keys_prepare(struct hl_row_keys *keys)
{
	for (uint32_t i = 0; i < keys->options->keys.count; i++)
		keys->wanted |= 1u << keys->options->keys.items[i];
	if (!(keys->wanted & (KEY(PID) | KEY(TID) | KEY(TGID))))
		return NULL;
	/* Tallies are in the order first seen, so a thread's last one has its last name. */
	hl_vec_foreach (tally, &keys->profile->tallies) {
		const char **name = hl_map_insert(&keys->thread_names, tally->origin->tid);
		HL_TRY_ALLOC(name);
		*name = tally->origin->comm;
	}
	/* A process whose main thread has no samples is named after another. */
	hl_vec_foreach (tally, &keys->profile->tallies) {
		const char **name = hl_map_insert(&keys->thread_names, tally->origin->pid);
		HL_TRY_ALLOC(name);
		if (!*name)
			*name = tally->origin->comm;
	}
	return NULL;
}

void hl_row_keys_deinit(struct hl_row_keys *keys)
{
	hl_interner_deinit(&keys->contexts);
	hl_interner_deinit(&keys->codes);
	hl_map_deinit(&keys->thread_names);
	hl_vec_deinit(&keys->parent_verdicts);
}

static struct hl_error *find_parent(struct hl_row_keys *keys, struct hl_stack stack,
				    const struct hl_function **out)
{
	for (uint32_t i = 0; i < stack.depth; i++) {
		const struct hl_function *function;
		hl_frame_id frame = stack.frames[keys->options->innermost_first ? i : stack.depth - 1 - i];
		HL_TRY(hl_names_function(keys->names, frame, &function));
		if (function->id >= keys->parent_verdicts.count)
			HL_TRY_ALLOC(hl_vec_resize(&keys->parent_verdicts, (size_t)function->id + 1));
		uint8_t *verdict = &keys->parent_verdicts.items[function->id];
		if (*verdict == NOT_TRIED) {
			bool matches = function->is_named &&
				       !regexec(keys->options->parent, function->name, 0, NULL, 0);
			*verdict = matches ? MATCHES : DIFFERS;
		}
		if (*verdict == MATCHES) {
			*out = function;
			break;
		}
	}
	return NULL;
}

static uint32_t wanted_branch_flags(uint32_t wanted)
{
	return (wanted & KEY(MISPREDICT) ? HL_BRANCH_MISPREDICTED : 0) |
	       (wanted & KEY(ABORT) ? HL_BRANCH_ABORT : 0) |
	       (wanted & KEY(IN_TX) ? HL_BRANCH_IN_TRANSACTION : 0) |
	       (wanted & KEY(CYCLES) ? HL_BRANCH_CYCLES : 0);
}

struct hl_error *hl_row_keys_context(struct hl_row_keys *keys, const struct hl_tally *tally,
				     uint32_t branch_flags, uint32_t *out)
{
	const struct hl_table_options *options = keys->options;
	*out = HL_NO_ID;
	if (options->accepts && !options->accepts(options->context, tally))
		return NULL;

	/* Neighbouring tallies are mostly of one thread. */
	if (tally->origin == keys->last_origin && !branch_flags) {
		*out = keys->last_context;
		return NULL;
	}
	struct hl_context_key key = {
		.comm = keys->wanted & KEY(COMM) ? tally->origin->comm : NULL,
		.cgroup = keys->wanted & KEY(CGROUP) ? tally->origin->cgroup : NULL,
		.host = keys->wanted & KEY(HOST) ? tally->origin->host : NULL,
		.trace = keys->wanted & KEY(TRACE) ? tally->origin->trace : NULL,
		.cpu = keys->wanted & KEY(CPU) ? tally->origin->cpu : 0,
		.branch_flags = branch_flags & wanted_branch_flags(keys->wanted),
	};
	if (keys->wanted & (KEY(PID) | KEY(TID))) {
		key.tid = tally->origin->tid;
		key.thread_name = *hl_map_find(&keys->thread_names, tally->origin->tid);
	}
	if (keys->wanted & KEY(TGID)) {
		key.pid = tally->origin->pid;
		key.process_name = *hl_map_find(&keys->thread_names, tally->origin->pid);
	}
	if (keys->wanted & KEY(PARENT)) {
		HL_TRY(find_parent(keys, hl_profile_stack(keys->profile, tally->stack), &key.parent));
		if (!key.parent && options->only_with_parent)
			return NULL;
	}
	*out = hl_intern(&keys->contexts, &key, sizeof key);
	HL_TRY_ALLOC(*out != HL_NO_ID);
	keys->last_origin = branch_flags || (keys->wanted & KEY(PARENT)) ? NULL : tally->origin;
	keys->last_context = *out;
	return NULL;
}

static struct code_fields target_fields(uint32_t wanted)
{
	return (struct code_fields){
		.dso = wanted & (KEY(DSO) | KEY(DSO_TO)),
		.function = wanted & (KEY(SYMBOL) | KEY(SYMBOL_TO)),
		.file = wanted & KEY(SRCFILE),
		.line = wanted & (KEY(SRCLINE) | KEY(SRCLINE_TO)),
	};
}

/* `place` has a function wherever `fields` asks for more than the dso. */
static struct hl_error *number_code(struct hl_row_keys *keys, struct code_fields fields,
				    const struct hl_place *place, uint32_t *out)
{
	struct hl_code_key key = {
		.function = fields.function ? place->function : NULL,
		.file = fields.file || fields.line ? place->file : NULL,
		.line = fields.line && place->file ? place->line : 0,
	};
	if (fields.dso)
		HL_TRY_ALLOC(key.dso = hl_names_dso(keys->names, place->frame));
	if (fields.line && !place->file && place->function->image) {
		key.unplaced = place->function;
		key.line = hl_frames_get(hl_names_frames(keys->names), place->frame).offset.v;
		if (key.unplaced->is_named)
			key.line -= key.unplaced->symbol.start.v;
	}
	*out = hl_intern(&keys->codes, &key, sizeof key);
	HL_TRY_ALLOC(*out != HL_NO_ID);
	return NULL;
}

/* Loads no more of the frame's image than `fields` needs. */
static struct hl_error *number_frame(struct hl_row_keys *keys, struct code_fields fields, hl_frame_id frame,
				     uint32_t *out)
{
	struct hl_place place = { .frame = frame };
	if (fields.file || fields.line) {
		struct hl_places places;
		HL_TRY(hl_names_places(keys->names, frame, &places));
		place = places.items[0];
	}
	if (fields.function || fields.line)
		HL_TRY(hl_names_function(keys->names, frame, &place.function));
	return number_code(keys, fields, &place, out);
}

struct hl_error *hl_row_keys_sampled(struct hl_row_keys *keys, hl_frame_id frame, uint32_t *out)
{
	return number_frame(keys, target_fields(keys->wanted), frame, out);
}

struct hl_error *hl_row_keys_branch_source(struct hl_row_keys *keys, hl_frame_id frame, uint32_t *out)
{
	struct code_fields fields = {
		.dso = keys->wanted & KEY(DSO_FROM),
		.function = keys->wanted & KEY(SYMBOL_FROM),
		.line = keys->wanted & KEY(SRCLINE_FROM),
	};
	return number_frame(keys, fields, frame, out);
}

struct hl_error *hl_row_keys_call(struct hl_row_keys *keys, const struct hl_place *place, uint32_t *out)
{
	return number_code(keys, target_fields(keys->wanted), place, out);
}
