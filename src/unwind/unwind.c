/* The loop over frames, and the verdict on how it ended.
 *
 * A walk first uses compact rules, which restore only the stack pointer, the frame pointer and the return
 * address. If a frame then needs another register that these passed over, the walk starts again with
 * full rows. That is rare, so the common case does not pay for it. */
#include "unwind/unwind.h"

#include "unwind/runtimes.h"
#include "unwind/step.h"

enum {
	/* A record holds 8,191 words, among them the kernel's frames and the sample's other fields. */
	MAX_CHAIN_WORDS = 7800,
	/* The kernel puts a signal frame just below the interrupted one, unless it changes stacks. */
	MAX_SIGNAL_FRAME_SIZE = 64 * 1024,
	PAGE_SHIFT = 12,
	TRAMPOLINE_PAGES = 256,
};

struct hl_unwinder {
	struct hl_rules rules;
	struct hl_code_place trampoline_pages[TRAMPOLINE_PAGES]; /* those that were seen to call Python */
	uint64_t chain[MAX_CHAIN_WORDS];
	uint32_t count;
};

/* The frame that a walk is at. */
struct frame {
	struct hl_rule_site site;
	const struct hl_rule *rule;
	struct hl_rule_site callee; /* `image` is NULL in the innermost frame */
	bool was_guessed;	    /* this frame was reached without tables */
};

struct hl_error *hl_unwinder_create(struct hl_unwinder **out)
{
	HL_TRY_ALLOC(*out = calloc(1, sizeof **out));
	return NULL;
}

void hl_unwinder_destroy(struct hl_unwinder *unwinder)
{
	free(unwinder);
}

static bool find_frame(struct hl_unwinder *unwinder, const struct hl_walk *walk, struct frame *frame)
{
	struct hl_code_place place = hl_walk_locate(walk, walk->pc - !walk->pc_is_exact);
	if (!place.image)
		return false;
	frame->callee = frame->site;
	frame->site = (struct hl_rule_site){ place.image, place.offset, walk->pc_is_exact };
	frame->rule = hl_rules_find(&unwinder->rules, walk->arch, frame->site);
	return true;
}

/* `python -X perf` runs each function through a copy of "sub $8,%rsp; call *%rcx; add $8,%rsp; ret". */
static bool is_python_trampoline(struct hl_unwinder *unwinder, const struct hl_walk *walk,
				 const struct frame *frame)
{
	if (walk->arch != &hl_arch_x86_64 || walk->regs[walk->arch->fp.dwarf] == hl_walk_sp(walk))
		return false; /* some versions keep a frame pointer */
	struct hl_code_place page = { frame->site.image, { frame->site.offset.v >> PAGE_SHIFT } };
	struct hl_code_place *known = &unwinder->trampoline_pages[page.offset.v % TRAMPOLINE_PAGES];
	if (known->image == page.image && known->offset.v == page.offset.v)
		return true;
	if (!frame->callee.image || frame->callee.image == page.image ||
	    !hl_is_python_interpreter(frame->callee))
		return false;
	*known = page;
	return true;
}

/* A leaf that has pushed nothing has its return address on top of the stack. */
static bool returns_through_top_of_stack(struct hl_walk *walk)
{
	uint64_t top;
	return walk->pc_is_exact && hl_walk_read(walk, hl_walk_sp(walk), &top) &&
	       hl_walk_locate(walk, top).image;
}

static bool step_without_tables(struct hl_unwinder *unwinder, struct hl_walk *walk, const struct frame *frame)
{
	struct hl_rule rule;
	if (is_python_trampoline(unwinder, walk, frame)) {
		/* The stack is aligned to 16 bytes at a call, which tells whether the `sub` has run. */
		rule = hl_rule_at_entry(walk->arch, hl_walk_sp(walk) % 16 ? 0 : 8);
	} else if (frame->rule->kind == HL_RULE_FRAMELESS && returns_through_top_of_stack(walk)) {
		rule = hl_rule_at_entry(walk->arch, 0);
	} else {
		walk->is_doubtful |= frame->rule->kind == HL_RULE_FRAMELESS;
		return hl_step_by_frame_pointer(walk);
	}
	return hl_step_by_compact_rule(walk, &rule);
}

static bool step(struct hl_unwinder *unwinder, struct hl_walk *walk, struct frame *frame, bool every_register)
{
	const struct hl_rule *rule = frame->rule;
	frame->was_guessed = false;
	if (HL_LIKELY(rule->kind == HL_RULE_COMPACT && !(every_register && rule->has_row)))
		return hl_step_by_compact_rule(walk, rule);
	if (rule->has_row) {
		const struct hl_cfi_row *row = hl_rules_row(&unwinder->rules, frame->site);
		return row ? hl_step_by_row(walk, row) : hl_walk_stop(walk, HL_STACK_CUT_BAD_RULE);
	}
	if (rule->kind == HL_RULE_STOP)
		return hl_walk_stop(walk, rule->end);
	if (rule->kind == HL_RULE_SIGRETURN)
		return hl_step_by_sigreturn(walk, &walk->arch->sigreturns[rule->sigreturn_index]);
	frame->was_guessed = true;
	return step_without_tables(unwinder, walk, frame);
}

/* Stacks grow down. Only a frame that made no call can share its caller's stack pointer. */
static bool moved_outward(const struct hl_walk *walk, const struct frame *frame, uint64_t sp, uint64_t pc)
{
	return hl_walk_sp(walk) > sp || (hl_walk_sp(walk) == sp && frame->site.is_exact && walk->pc != pc);
}

static bool changed_stack(const struct hl_walk *walk, uint64_t handler_sp)
{
	return hl_walk_sp(walk) - handler_sp > MAX_SIGNAL_FRAME_SIZE &&
	       hl_walk_sp(walk) - walk->stack_start >= walk->input->stack.size;
}

static void append(struct hl_unwinder *unwinder, uint64_t address, bool is_exact)
{
	if (is_exact)
		unwinder->chain[unwinder->count++] = PERF_CONTEXT_USER;
	unwinder->chain[unwinder->count++] = address;
}

/* The walk has stepped out of `frame` to an address that holds no code. */
static enum hl_stack_end end_in_nothing(struct hl_unwinder *unwinder, const struct hl_walk *walk,
					const struct frame *frame)
{
	if (frame->was_guessed)
		return HL_STACK_CUT_NO_TABLES;
	/* Where calls use a link register, threads begin with it clear. */
	if (!walk->pc && hl_arch_has_link_register(walk->arch))
		return HL_STACK_WHOLE;
	if (walk->pc && !hl_is_context_marker(walk->pc))
		append(unwinder, walk->pc, walk->pc_is_exact);
	return HL_STACK_CUT_UNMAPPED;
}

static enum hl_stack_end walk_frames(struct hl_unwinder *unwinder, struct hl_walk *walk, bool every_register)
{
	struct frame frame = { 0 };
	unwinder->count = 0;
	append(unwinder, walk->pc, true);
	if (!find_frame(unwinder, walk, &frame))
		return HL_STACK_CUT_UNMAPPED;

	while (unwinder->count + 2 <= MAX_CHAIN_WORDS) {
		uint64_t sp = hl_walk_sp(walk), pc = walk->pc;
		bool was_signal_frame = frame.rule->is_signal_frame;
		if (!step(unwinder, walk, &frame, every_register))
			return walk->end;
		if (!was_signal_frame && !moved_outward(walk, &frame, sp, pc))
			return frame.was_guessed ? HL_STACK_CUT_NO_TABLES : HL_STACK_CUT_BAD_RULE;
		if (!find_frame(unwinder, walk, &frame))
			return end_in_nothing(unwinder, walk, &frame);
		/* A handler "returns" to the first instruction of the signal frame's code. */
		append(unwinder, walk->pc, walk->pc_is_exact || frame.rule->is_signal_frame);
		if (was_signal_frame && changed_stack(walk, sp))
			return HL_STACK_CUT_OTHER_STACK;
	}
	return HL_STACK_CUT_TOO_DEEP;
}

static bool start_at_sample(struct hl_walk *walk, const struct hl_unwind_input *input)
{
	return hl_walk_start(walk, input) && walk->pc && !hl_is_context_marker(walk->pc);
}

struct hl_addr hl_unwind_stack_pointer(const struct hl_unwind_input *input)
{
	struct hl_walk walk;
	return (struct hl_addr){ hl_walk_start(&walk, input) ? walk.stack_start : 0 };
}

void hl_unwind(struct hl_unwinder *unwinder, const struct hl_unwind_input *input, struct hl_unwound *out)
{
	*out = (struct hl_unwound){ .chain.words = unwinder->chain, .end = HL_STACK_CUT_NO_REGISTERS };
	struct hl_walk walk;
	if (!start_at_sample(&walk, input))
		return;
	out->end = walk_frames(unwinder, &walk, false);
	if (walk.needs_every_register && hl_stack_is_cut(out->end) && start_at_sample(&walk, input))
		out->end = walk_frames(unwinder, &walk, true);

	out->chain.count = unwinder->count;
	if (out->end == HL_STACK_WHOLE && walk.is_doubtful)
		out->end = HL_STACK_UNCHECKED;
	else if (out->end == HL_STACK_WHOLE && walk.went_beyond)
		out->end = HL_STACK_RECONSTRUCTED;
}

bool hl_unwind_skipped_caller(struct hl_unwinder *unwinder, const struct hl_unwind_input *input,
			      struct hl_addr sampled, struct hl_addr *caller)
{
	struct hl_walk walk;
	struct frame frame = { 0 };
	if (!hl_walk_start(&walk, input) || !walk.arch->frame_record.exists)
		return false;
	walk.pc = sampled.v;
	if (!find_frame(unwinder, &walk, &frame) || frame.rule->is_signal_frame)
		return false;

	const struct hl_arch *arch = walk.arch;
	uint64_t sp = hl_walk_sp(&walk);
	uint64_t record = walk.regs[arch->fp.dwarf] + (uint64_t)arch->frame_record.saved_fp;
	bool knows_frame = hl_walk_knows(&walk, arch->sp.dwarf) && hl_walk_knows(&walk, arch->fp.dwarf);
	bool is_in_link_register = frame.rule->kind == HL_RULE_COMPACT && !frame.rule->return_offset;
	if (!(knows_frame || is_in_link_register) || !step(unwinder, &walk, &frame, false))
		return false;
	caller->v = walk.pc;
	/* The kernel saw the caller only if the frame pointer led to a record in this function's own frame.
	 */
	bool has_own_record = !is_in_link_register && record >= sp && record < hl_walk_sp(&walk);
	return !has_own_record && hl_walk_locate(&walk, walk.pc).image;
}
