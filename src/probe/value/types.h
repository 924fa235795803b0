/* What the types of DWARF mean for a fetch. */
#pragma once

#include "base/out.h"
#include "probe/target.h"

enum hl_type_kind {
	HL_TYPE_VOID, /* or one that we cannot read */
	HL_TYPE_SIGNED,
	HL_TYPE_UNSIGNED,
	HL_TYPE_REAL,
	HL_TYPE_POINTER,
	HL_TYPE_REFERENCE,
	HL_TYPE_ARRAY,
	HL_TYPE_RECORD, /* a struct, class or union */
};

/* A type without its typedefs and qualifiers. */
struct hl_type {
	enum hl_type_kind kind;
	Dwarf_Die die;
	uint64_t size;	    /* 0 if unknown */
	unsigned dimension; /* how many of an array's dimensions are indexed already */
	uint64_t length;    /* of that dimension; 0 if unknown */
};

/* The type of a variable or member, what a function returns, or what a pointer points to. */
struct hl_type hl_type_of(Dwarf_Die *die);
/* What indexing an array or following a pointer gives. */
struct hl_type hl_type_element(const struct hl_type *type);
bool hl_type_is_character(const struct hl_type *type);
/* Where a unit only declares a struct, looks for its definition in the others. */
struct hl_error *hl_type_complete(struct hl_probe_target *target, struct hl_type *type) HL_MUST_USE;

/* Writes the type of `die` as its source spells it. */
void hl_type_write_declared(struct hl_out *out, Dwarf_Die *die);
/* "struct point", or "the union" if it has no name. NULL if memory runs out. */
const char *hl_type_record_name(struct hl_arena *arena, const struct hl_type *record);
