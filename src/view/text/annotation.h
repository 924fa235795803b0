/* Annotated code and source as text. An instruction's line begins as perf's does: costs, a colon, the
 * address. */
#pragma once

#include "annotate/excerpts.h"
#include "annotate/listing.h"

struct hl_annotation_style {
	enum { HL_SHOW_SHARE, HL_SHOW_SAMPLES, HL_SHOW_PERIOD } cost;
	bool share_of_all;     /* and not of the function */
	bool share_of_samples; /* and not of their periods */
	bool hide_source, show_bytes, colour;
};

struct hl_annotation_view {
	const struct hl_profile *profile;
	const struct hl_section *section;
	struct hl_annotation_style style;
};

void hl_annotation_print_listing(const struct hl_annotation_view *view, const struct hl_listing *listing,
				 struct hl_out *out);
void hl_annotation_print_source(const struct hl_annotation_view *view, const struct hl_subject *subject,
				const struct hl_excerpts *excerpts, struct hl_out *out);
/* Writes each file whose text was found to DIRECTORY/PATH.txt, and adds their number to `*written`. */
struct hl_error *hl_annotation_write_files(const struct hl_annotation_view *view,
					   const struct hl_excerpts *files, const char *directory,
					   size_t *written) HL_MUST_USE;
