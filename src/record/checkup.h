/* What this machine lets this user do. Where it can, a check tries the thing, since settings do not tell the
 * whole story. It samples nothing and changes nothing. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "record/kernel.h"

struct hl_check_result {
	const char *topic;
	bool is_limited;
	const char *fact;
	const char *cure; /* the command that lifts the limit; NULL if there is none */
};

/* Zero-initialised is empty. */
struct hl_checkup {
	HL_VEC(struct hl_check_result) results;
	struct hl_arena arena;
};

/* `store` is the store's folder, or NULL for the default. */
struct hl_error *hl_checkup_run(const struct hl_kernel *kernel, const char *store, struct hl_checkup *out)
	HL_MUST_USE;
void hl_checkup_deinit(struct hl_checkup *checkup);
