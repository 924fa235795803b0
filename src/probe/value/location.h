/* Where a value is at a site: DWARF's location expressions, evaluated symbolically, with an operand for each
 * entry of their stack. */
#pragma once

#include "probe/site.h"
#include "probe/value/arithmetic.h"

enum hl_piece_kind {
	HL_PIECE_OPTIMISED_OUT,
	HL_PIECE_BEYOND_REACH, /* it exists, but the kernel cannot fetch it */
	HL_PIECE_VALUE,	       /* the operand is the value */
	HL_PIECE_MEMORY,       /* the operand is its address */
	HL_PIECE_BYTES,	       /* a constant of any size */
};

struct hl_piece {
	enum hl_piece_kind kind;
	struct hl_operand operand;
	struct hl_bytes bytes;
	const char *reason; /* for BEYOND_REACH */
	uint64_t bit_size;  /* 0 for the whole object */
};

enum { HL_MAX_PIECES = 16 };

/* Optimised code may keep the members of a struct apart. What lies past the last piece is optimised out. */
struct hl_value_location {
	struct hl_piece pieces[HL_MAX_PIECES];
	size_t count;
};

static inline struct hl_value_location hl_value_location_of(enum hl_piece_kind kind,
							    struct hl_operand operand)
{
	return (struct hl_value_location){ .pieces = { { kind, operand } }, .count = 1 };
}

/* A variable that cannot be had is no error here: its location says why. */
struct hl_error *hl_value_location_find(struct hl_probe_target *target, const struct hl_site *site,
					Dwarf_Die *variable, struct hl_value_location *out) HL_MUST_USE;

/* The register with this DWARF number, as the kernel spells it. HL_UNSUPPORTED if it saves no such one. */
struct hl_error *hl_operand_of_register(struct hl_probe_target *target, uint64_t number,
					struct hl_operand *out) HL_MUST_USE;
/* Makes a LINKED operand one that can be fetched. */
struct hl_error *hl_operand_unlink(struct hl_probe_target *target, const struct hl_site *site,
				   struct hl_operand *operand) HL_MUST_USE;
/* The kernel's text for the memory at `address`. */
struct hl_error *hl_operand_memory(struct hl_probe_target *target, const struct hl_site *site,
				   struct hl_operand address, const char **out) HL_MUST_USE;
/* Replaces an address by the pointer that is stored there. */
struct hl_error *hl_operand_load(struct hl_probe_target *target, const struct hl_site *site,
				 struct hl_operand *operand) HL_MUST_USE;
