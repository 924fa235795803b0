/* From a probe's arguments to the named fields of its event at one site. */
#pragma once

#include "probe/spec.h"
#include "probe/value/fetch.h"

struct hl_probe_field {
	const char *expression;
	const char *name; /* unique, without the hint */
	const char *cast; /* or NULL */
	struct hl_fetch fetch;
	const char *problem; /* NULL, or why it cannot be had at this site; then `fetch` is empty */
	bool is_implied;     /* by $params, $vars or a marker, and not asked for by name */
};

struct hl_probe_fields {
	HL_VEC(struct hl_probe_field) all;
};

/* Whether any argument names a variable of the source. */
bool hl_arguments_read_variables(const struct hl_probe_spec *spec);
struct hl_error *hl_probe_fields_resolve(struct hl_probe_target *target, const struct hl_site *site,
					 const struct hl_probe_spec *spec, struct hl_probe_fields *out)
	HL_MUST_USE;
/* The field's problem, and on which lines of the site's function it has none. */
struct hl_error *hl_probe_field_explain(struct hl_probe_target *target, const struct hl_site *site,
					const struct hl_probe_field *field, const char **out) HL_MUST_USE;

/* `text` as a name for the kernel: each run of other characters becomes one underscore. Where it is longer
 * than `limit`, its end is kept. NULL if memory runs out. */
const char *hl_kernel_name(struct hl_arena *arena, const char *text, size_t limit);
