/* A selection's events, opened to count on every thread or CPU of a target. */
#pragma once

#include "record/counting/counts.h"
#include "record/target.h"

struct hl_counter_options {
	const struct hl_kernel *kernel;
	const struct hl_selection *selection;
	bool no_inherit, user_only, kernel_only;
};

struct hl_counter_set;

/* An event that this machine lacks is no error: its count says so. `options` must outlive the set. */
struct hl_error *hl_counter_set_create(const struct hl_counter_options *options,
				       const struct hl_target *target, struct hl_counter_set **out)
	HL_MUST_USE;
void hl_counter_set_destroy(struct hl_counter_set *set);
HL_DEFINE_OWNED(hl_counter_set)

/* Starts those that a command's exec will not start. */
void hl_counter_set_start(struct hl_counter_set *set);
/* Sets `out->events` to what has been counted since the previous call. Tool events are left at zero. */
struct hl_error *hl_counter_set_read(struct hl_counter_set *set, struct hl_counts *out) HL_MUST_USE;
