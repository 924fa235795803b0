/* The call graph under a row of `report`, in each of perf's layouts. */
#pragma once

#include "profile/branches.h"
#include "profile/call_tree.h"

enum hl_graph_layout {
	HL_GRAPH_TREE,	  /* perf's "graph": shares of the whole */
	HL_GRAPH_FRACTAL, /* a tree, with shares of each parent */
	HL_GRAPH_FLAT,	  /* each stack, one call to a line */
	HL_GRAPH_FOLDED,  /* each stack on one line */
	HL_GRAPH_NONE,
};

enum hl_graph_value { HL_GRAPH_PERCENT, HL_GRAPH_PERIOD, HL_GRAPH_COUNT };

struct hl_graph_style {
	enum hl_graph_layout layout;
	enum hl_graph_value value;
	double min_percent;
	uint64_t max_entries;			 /* at each fork, or of stacks; 0 for no limit */
	const struct hl_branch_history *history; /* if set, what it knows follows each name */
};

/* A row with less than this share (0 to 1) of the whole gets no graph. */
double hl_graph_min_row_share(const struct hl_graph_style *style);

struct hl_graph_printer;

/* `table` must have been made with `trees`. It and `style` must outlive the printer. */
struct hl_error *hl_graph_printer_create(const struct hl_table *table, const struct hl_graph_style *style,
					 struct hl_graph_printer **out) HL_MUST_USE;
void hl_graph_printer_destroy(struct hl_graph_printer *printer);
HL_DEFINE_OWNED(hl_graph_printer)

struct hl_error *hl_graph_print(struct hl_graph_printer *printer, const struct hl_row *row,
				struct hl_out *out) HL_MUST_USE;
