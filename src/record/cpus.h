/* Sets of CPUs, as the kernel and our options list them. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

struct hl_cpus {
	HL_VEC(int) numbers; /* ascending */
};

/* Parses a list such as "0-3,8" into an empty `out`. */
struct hl_error *hl_cpus_parse(const char *text, struct hl_cpus *out) HL_MUST_USE;
bool hl_cpus_contain(const struct hl_cpus *cpus, int cpu);
/* Fills an empty `out`. */
struct hl_error *hl_cpus_online(struct hl_cpus *out) HL_MUST_USE;
