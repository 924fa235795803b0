/* One function's instructions, with their costs, their targets and the source that they came from. */
#pragma once

#include "annotate/sources.h"
#include "arch/decode/flow.h"

/* A target is an address, and it is inside the function or not. */
enum hl_destination_kind {
	HL_DESTINATION_NONE,	 /* not a branch, or an indirect one */
	HL_DESTINATION_INSIDE,	 /* a jump to an instruction of this listing */
	HL_DESTINATION_OUTSIDE,	 /* a jump to anywhere else, or any call */
	HL_DESTINATION_UNLINKED, /* a module's branch into the kernel: it has a name but no address */
};

struct hl_branch_destination {
	enum hl_destination_kind kind;
	struct hl_elf_vaddr address;
	uint32_t instruction;	    /* INSIDE: its index */
	struct hl_subject function; /* OUTSIDE: where to follow it; `image` is NULL if no function is there */
};

struct hl_instruction {
	struct hl_elf_vaddr address;
	struct hl_bytes bytes;
	/* With no arrow: "jne    .L2", "call   1030 <abs@plt>", "lea    0x2e(%rip), %rax  # 4018 <count>". */
	const char *text;
	enum hl_flow flow;
	struct hl_branch_destination target;
	uint32_t label; /* N if jumps to here show ".LN"; else 0 */
	uint32_t row;
	const struct hl_weight *self;	 /* samples taken here */
	const struct hl_weight *callees; /* samples taken in what it called */
};

enum hl_arrow { HL_ARROW_NONE, HL_ARROW_UP, HL_ARROW_DOWN };

/* The way that a direct jump goes, whether or not it stays inside. */
static inline enum hl_arrow hl_instruction_arrow(const struct hl_instruction *instruction)
{
	enum hl_destination_kind kind = instruction->target.kind;
	if (instruction->flow != HL_FLOW_JUMP ||
	    (kind != HL_DESTINATION_INSIDE && kind != HL_DESTINATION_OUTSIDE))
		return HL_ARROW_NONE;
	return instruction->target.address.v <= instruction->address.v ? HL_ARROW_UP : HL_ARROW_DOWN;
}

enum hl_listing_row_kind {
	HL_LISTING_SCOPE,  /* the function or file changes: "inl() in spin.h, inlined at chain.c:8" */
	HL_LISTING_SOURCE, /* a line of source; its text is "" if the file was not found */
	HL_LISTING_LABEL,  /* ".L2:" */
	HL_LISTING_INSTRUCTION,
};

/* The rows are what a view shows, from top to bottom. To hide the source, skip the first two kinds. */
struct hl_listing_row {
	enum hl_listing_row_kind kind;
	const char *text;
	uint32_t instruction;		   /* its own, or the next one */
	uint32_t line;			   /* SOURCE */
	const struct hl_source_file *file; /* SOURCE */
};

struct hl_listing {
	struct hl_subject subject;
	struct hl_elf_vaddr start;
	const struct hl_weight *self;		    /* of all its instructions: what their shares refer to */
	HL_VEC(struct hl_instruction) instructions; /* by address */
	HL_VEC(struct hl_listing_row) rows;
	struct hl_arena arena;
};

/* Fails with the reason if the code cannot be had, or its CPU has no decoder. The listing must not
 * outlive the annotator. */
struct hl_error *hl_listing_create(struct hl_annotator *annotator, const struct hl_subject *subject,
				   struct hl_listing **out) HL_MUST_USE;
void hl_listing_destroy(struct hl_listing *listing);
HL_DEFINE_OWNED(hl_listing)

/* The index of the instruction that holds `address`, or HL_NO_ID. */
uint32_t hl_listing_find(const struct hl_listing *listing, struct hl_elf_vaddr address);
