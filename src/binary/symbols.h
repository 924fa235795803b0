/* A table of symbols sorted by address. Zero-initialised is empty. Names stay where they were found, and
 * are not read until a lookup needs them. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

/* In order of preference among the names of one address. */
enum hl_binding { HL_BIND_GLOBAL, HL_BIND_LOCAL, HL_BIND_WEAK };

struct hl_table_symbol {
	uint64_t start;
	const char *name;
	uint32_t size; /* for a label, the most that it can be: the rest of its section */
	uint8_t binding;
	bool is_label; /* the file gives it no size */
	bool is_ifunc;
	bool is_undivided; /* set by a lookup, as in struct hl_symbol */
};

struct hl_symbols {
	HL_VEC(struct hl_table_symbol) all;   /* add to this, then call hl_symbols_sort() */
	HL_VEC(struct hl_table_symbol) outer; /* those that have others inside them */
};

/* Makes room for `more` symbols in `all`. */
struct hl_error *hl_symbols_reserve(struct hl_symbols *symbols, size_t more) HL_MUST_USE;
struct hl_error *hl_symbols_sort(struct hl_symbols *symbols) HL_MUST_USE;
void hl_symbols_deinit(struct hl_symbols *symbols);

/* The innermost symbol with a size that holds `address`. Failing that, a label that may hold it, with its
 * size cut at the next symbol. */
bool hl_symbols_find(const struct hl_symbols *symbols, uint64_t address, struct hl_table_symbol *out);
/* The best name of the ifunc whose resolver starts at `address`, or NULL. */
const char *hl_symbols_ifunc_at(const struct hl_symbols *symbols, uint64_t address);
/* Whether no symbol may hold any of the `size` bytes from `start`. */
bool hl_symbols_leave_free(const struct hl_symbols *symbols, uint64_t start, uint64_t size);
/* Every symbol from `from` on, the best name of each address first, until `visit` returns false. */
void hl_symbols_each(const struct hl_symbols *symbols, uint64_t from,
		     bool (*visit)(void *context, const struct hl_table_symbol *symbol), void *context);

/* Whether `symbol` is `name`, perhaps with a version after it. */
bool hl_symbol_is_named(const char *symbol, const char *name);
