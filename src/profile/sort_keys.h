/* What tells one row of a table from another: the keys of `report --sort`. */
#pragma once

#include "base/out.h"
#include "profile/names.h"

enum hl_sort_key {
	HL_SORT_COMM,
	HL_SORT_PID, /* as in perf, the thread */
	HL_SORT_TID,
	HL_SORT_TGID, /* the process */
	HL_SORT_CPU,
	HL_SORT_CGROUP,
	HL_SORT_HOST,
	HL_SORT_TRACE, /* a tracepoint's fields */
	HL_SORT_PARENT,
	HL_SORT_DSO,
	HL_SORT_SYMBOL,
	HL_SORT_SRCLINE,
	HL_SORT_SRCFILE,
	/* The rest are for tables of branches. */
	HL_SORT_DSO_FROM,
	HL_SORT_DSO_TO,
	HL_SORT_SYMBOL_FROM,
	HL_SORT_SYMBOL_TO,
	HL_SORT_SRCLINE_FROM,
	HL_SORT_SRCLINE_TO,
	HL_SORT_MISPREDICT,
	HL_SORT_ABORT,
	HL_SORT_IN_TX,
	HL_SORT_CYCLES,
	HL_SORT_KEY_COUNT,
};

struct hl_sort_keys {
	enum hl_sort_key items[HL_SORT_KEY_COUNT];
	uint32_t count;
};

/* Appends the keys of a list such as "comm,dso,sym". A key that is already there stays where it is. */
struct hl_error *hl_sort_keys_parse(const char *list, struct hl_sort_keys *keys) HL_MUST_USE;
void hl_sort_keys_add(struct hl_sort_keys *keys, enum hl_sort_key key);
bool hl_sort_keys_have(const struct hl_sort_keys *keys, enum hl_sort_key key);
/* The set of enum hl_dimension that the profile must be counted by. */
unsigned hl_sort_keys_dimensions(const struct hl_sort_keys *keys);
bool hl_sort_keys_need_lines(const struct hl_sort_keys *keys);
bool hl_sort_keys_need_branches(const struct hl_sort_keys *keys);

const char *hl_sort_key_name(enum hl_sort_key key);    /* "dso" */
const char *hl_sort_key_heading(enum hl_sort_key key); /* "Shared Object" */

/* What the keys say about a place in the code. */
struct hl_code_key {
	uint64_t line; /* where the line is unknown, the offset in `unplaced` */
	const char *dso;
	const struct hl_function *function;
	const char *file;		    /* NULL if unknown */
	const struct hl_function *unplaced; /* set only if there is no `file` */
};

/* What they say about who ran it. */
struct hl_context_key {
	const char *comm, *cgroup, *host, *trace;
	const char *thread_name, *process_name; /* the last that each had */
	const struct hl_function *parent;	/* NULL if no caller matches */
	uint32_t pid, tid, cpu;
	uint32_t branch_flags; /* of enum hl_branch_flag */
};

/* Fields that the sort keys do not use are zero. */
struct hl_row_key {
	struct hl_context_key context;
	struct hl_code_key code;
	struct hl_code_key source; /* of a branch, whose target is `code` */
};

/* The order of rows that cost the same. */
int hl_row_key_compare(const struct hl_sort_keys *keys, const struct hl_row_key *a,
		       const struct hl_row_key *b);
/* The end of a branch that the key is about; for a sample, always `code`. */
const struct hl_code_key *hl_row_key_code(const struct hl_row_key *row, enum hl_sort_key key);
/* The function that a symbol key shows; NULL for the other keys. */
const struct hl_function *hl_row_key_function(const struct hl_row_key *row, enum hl_sort_key key);
/* Writes one key's value as `report` shows it: escaped, and not padded on the right. */
void hl_row_key_write(const struct hl_row_key *row, enum hl_sort_key key, struct hl_out *out);

#define HL_INLINED_SUFFIX " (inlined)"
