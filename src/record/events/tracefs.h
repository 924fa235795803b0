/* Finding tracefs, and reading tracepoints from it.
 *
 * libtracefs is not used for this: it mounts tracefs when it finds none, and we change no setting unasked. */
#pragma once

#include "record/events/selection.h"

/* Where tracefs is, by the mount table, or else under debugfs. The caller frees `*path`. If it is missing
 * (HL_NOT_FOUND) or closed to this user (HL_OS), the error gives the command that cures that. */
struct hl_error *hl_tracefs_find(char **path) HL_MUST_USE;

struct hl_tracepoint_visitor {
	struct hl_error *(*visit)(void *context, const char *system, const char *name);
	void *context;
};

/* Visits the tracepoints that match two shell patterns, sorted by name. */
struct hl_error *hl_tracefs_each(const char *tracefs, const char *system_pattern, const char *name_pattern,
				 const struct hl_tracepoint_visitor *visitor) HL_MUST_USE;
/* The number that goes in an attribute's `config`. */
struct hl_error *hl_tracefs_id(const char *tracefs, const char *system, const char *name, uint64_t *id)
	HL_MUST_USE;
