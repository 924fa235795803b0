/* Source with the cost of each line. It needs no disassembler. */
#pragma once

#include "annotate/sources.h"

struct hl_line_cost {
	uint32_t line;
	const struct hl_weight *self;  /* samples in the line's own code */
	const struct hl_weight *total; /* with what it calls or inlines; a recursive stack counts once */
};

/* Part of one file. Get the text of a line with hl_source_line(). */
struct hl_excerpt {
	const struct hl_source_file *file;
	uint32_t first_line, last_line;	  /* within the file's text; 1 and 0 if it was not found */
	const struct hl_line_cost *costs; /* of the lines that have any, in order; may lie past the text */
	size_t cost_count;
};

struct hl_excerpts {
	HL_VEC(struct hl_excerpt) list; /* empty if there is no line information */
	const struct hl_weight *total;	/* of the stacks that pass through: what shares refer to */
	struct hl_arena arena;
};

/* The function's own source, which is in one file unless it includes others. For an inlined function,
 * the costs are those of all its copies in the image. */
struct hl_error *hl_excerpts_of_function(struct hl_annotator *annotator, const struct hl_subject *subject,
					 struct hl_excerpts **out) HL_MUST_USE;
/* Every file that a sample's stack passes through, whole. `total` is the section's. */
struct hl_error *hl_excerpts_of_files(struct hl_annotator *annotator, struct hl_excerpts **out) HL_MUST_USE;
void hl_excerpts_destroy(struct hl_excerpts *excerpts);
HL_DEFINE_OWNED(hl_excerpts)
