/* The functions and inlined calls of one unit, by address. */
#pragma once

#include "binary/dwarf/unit.h"

struct hl_scope {
	union { /* see hl_scope_name() */
		uint64_t entry_offset;
		const char *name;
	};
	uint32_t caller; /* the scope that this one was inlined into, or HL_NO_ID */
	uint32_t call_file, call_line;
	uint16_t call_column;
	bool is_named;
};

/* Walks the whole unit, which can be unloaded afterwards. Damage costs the scopes that follow it. */
struct hl_scopes *hl_scopes_create(struct hl_dwarf_unit *unit);
void hl_scopes_destroy(struct hl_scopes *scopes);

/* These return NULL if there is none. */
struct hl_scope *hl_scopes_innermost(const struct hl_scopes *scopes, uint64_t address);
struct hl_scope *hl_scope_caller(const struct hl_scopes *scopes, const struct hl_scope *scope);
const char *hl_scope_name(const struct hl_scopes *scopes, struct hl_scope *scope);
