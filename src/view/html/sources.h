#pragma once

#include "view/export/export.h"
#include "view/export/subset.h"

/* Writes the page's "sources": the text around the sampled lines of the hottest functions. `files` numbers
 * the paths as the page's sites do. */
struct hl_error *hl_write_page_sources(const struct hl_export *export, const struct hl_subset *files,
				       struct hl_out *out) HL_MUST_USE;
