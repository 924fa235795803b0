/* Evaluating a C expression, such as "*p->next->values[2]", to the place that it denotes. */
#pragma once

#include "probe/value/types.h"
#include "probe/value/variables.h"

/* A typed part of something that has a location. */
struct hl_c_object {
	struct hl_value_location location;
	struct hl_type type;
	uint64_t bit_offset; /* in memory order; it wraps around for a negative index */
	uint64_t bit_size;   /* 0 unless it is a bit field */
};

/* HL_NOT_FOUND and HL_UNSUPPORTED mean that it cannot be had at this site; HL_USAGE, that it is wrong. */
struct hl_error *hl_c_object_evaluate(struct hl_probe_target *target, const struct hl_site *site,
				      const char *expression, struct hl_c_object *out) HL_MUST_USE;
struct hl_error *hl_c_object_of_variable(struct hl_probe_target *target, const struct hl_site *site,
					 struct hl_variable *variable, struct hl_c_object *out) HL_MUST_USE;
/* Goes from a pointer to what it points to. */
struct hl_error *hl_c_object_follow(struct hl_probe_target *target, const struct hl_site *site,
				    struct hl_c_object *object) HL_MUST_USE;

/* The piece that holds the object's first `bit_size` bits, and how far into it they begin. A constant of
 * any form is cut down to those bits. It fails if they cannot be had. */
struct hl_error *hl_c_object_piece(const struct hl_probe_target *target, const struct hl_c_object *object,
				   uint64_t bit_size, struct hl_piece *piece, uint64_t *bit_offset)
	HL_MUST_USE;
