/* From a probe that is defined back to its place in the source. */
#pragma once

#include "probe/registry.h"

/* It keeps the last target open, as probes of one program tend to follow each other. Zero-initialise all but
 * `images`. */
struct hl_probe_describer {
	struct hl_images_options images;
	struct hl_probe_target *target;
	char *target_key;
};

void hl_probe_describer_deinit(struct hl_probe_describer *describer);

/* Writes "parse:3@/src/parse.c in /bin/tool with text length", or as much of that as can be found. The text
 * is not escaped. */
struct hl_error *hl_probe_describe(struct hl_probe_describer *describer, const struct hl_defined_probe *probe,
				   struct hl_out *out) HL_MUST_USE;
