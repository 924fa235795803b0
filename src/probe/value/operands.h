/* The operands of an SDT marker, which its note gives in the assembler's syntax: "-4@%edi 8@-16(%rbp)". */
#pragma once

#include "probe/value/object.h"

size_t hl_marker_operand_count(const struct hl_site *site);
/* HL_UNSUPPORTED if the kernel cannot fetch it. With `as_pointer`, its type is a pointer to anything. */
struct hl_error *hl_marker_operand(struct hl_probe_target *target, const struct hl_site *site, size_t index,
				   bool as_pointer, struct hl_c_object *out) HL_MUST_USE;
