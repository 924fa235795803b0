/* A table as a list of lines: its rows, filtered and sorted, with their call trees unfolded under them.
 * What is unfolded and selected is remembered by name, so it outlasts the table. */
#pragma once

#include "base/map.h"
#include "profile/call_tree.h"
#include "view/tui/model/focus.h"
#include "view/tui/model/scroll.h"

enum hl_outline_order { HL_ORDER_SELF, HL_ORDER_TOTAL, HL_ORDER_NAME, HL_ORDER_COUNT };

enum hl_fold { HL_FOLD_NONE, HL_FOLD_CLOSED, HL_FOLD_OPEN };

struct hl_outline_row {
	const struct hl_row *row;
	const char *name; /* the main key's value */
	uint64_t identity;
	const struct hl_call_node *nodes; /* NULL until it is first unfolded */
	bool is_shown;
};

struct hl_outline_line {
	struct hl_outline_row *row;
	const struct hl_call_node *node; /* NULL on the row's own line */
	uint64_t identity;
	uint32_t indent;
	enum hl_fold fold;
	bool continues; /* every stack of the line above goes on to this call, so it is not indented */
};

/* A key other than the main one whose value is not the same in all rows. */
struct hl_outline_column {
	enum hl_sort_key key;
	size_t width; /* in bytes */
};

/* Zero-initialised is empty. After changing any of the first group, call hl_outline_arrange(). */
struct hl_outline {
	enum hl_outline_order order;
	const char *filter; /* borrowed: what names must contain, in either case; or NULL */
	double min_percent; /* of rows */

	bool shows_callees; /* and not callers */
	double min_share;   /* of its row, below which a call is left out */

	const struct hl_table *table;
	enum hl_sort_key main_key;
	HL_VEC(struct hl_outline_column) columns; /* the first is the last to give way on a narrow screen */
	HL_VEC(struct hl_outline_line) lines;
	size_t shown_rows;
	struct hl_weight shown_self;
	uint64_t most_self; /* the period of any one row */
	struct hl_scroll scroll;

	/* private */
	HL_VEC(struct hl_outline_row) rows;
	HL_VEC(struct hl_outline_row *) sorted;
	enum hl_outline_order sorted_by;
	HL_VEC(struct hl_outline_line) unlisted;
	HL_MAP(enum hl_fold) folds; /* by identity, where the user has chosen */
	bool is_all_open;
	struct hl_call_tree tree;
	struct hl_arena arena;
};

/* Takes on the focus's table, and arranges it. */
struct hl_error *hl_outline_load(struct hl_outline *outline, struct hl_focus *focus) HL_MUST_USE;
struct hl_error *hl_outline_arrange(struct hl_outline *outline, const struct hl_focus *focus) HL_MUST_USE;
void hl_outline_deinit(struct hl_outline *outline);

/* NULL if there are no lines. */
const struct hl_outline_line *hl_outline_selected(const struct hl_outline *outline);
/* The function and the library that a line is about, or NULL if its keys do not say. */
const struct hl_function *hl_outline_function(const struct hl_outline_line *line);
const char *hl_outline_dso(const struct hl_outline_line *line);

/* Folds or unfolds the selected line; `deeply`, all under it too. */
struct hl_error *hl_outline_fold(struct hl_outline *outline, enum hl_fold fold, bool deeply) HL_MUST_USE;
struct hl_error *hl_outline_fold_all(struct hl_outline *outline, enum hl_fold fold) HL_MUST_USE;
/* Call it before drawing. Unfolding everything takes effect row by row, as each comes into view. */
struct hl_error *hl_outline_reveal(struct hl_outline *outline, int height) HL_MUST_USE;
/* Selects the line that the selected one was unfolded from. False on a row's own line. */
bool hl_outline_select_parent(struct hl_outline *outline);
/* Turns the trees from callers to callees, or back. */
struct hl_error *hl_outline_turn(struct hl_outline *outline) HL_MUST_USE;
