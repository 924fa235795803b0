/* Where in a function the cost lies. An annotator indexes one section of a profile by address; from it
 * come the functions to look at (find.h), their instructions (listing.h) and their source (excerpts.h).
 * Nothing here draws. Strings are not escaped, and last as long as the annotator.
 *
 * Every array of weights in this folder has one item for each of the section's columns. */
#pragma once

#include "arch/arch.h"
#include "base/notify.h"
#include "base/out.h"
#include "profile/names.h"
#include "profile/section.h"

struct hl_annotator;

/* What is pointed to must outlive the annotator. Zero-initialised gives the defaults. */
struct hl_annotate_options {
	const struct hl_arch
		*arch; /* for code with no ELF file, such as a JIT's; NULL means this machine's */
	bool intel_syntax;
	bool mangled;

	/* Source is looked for at `prefix` + the path less its first `prefix_strip` folders, then under
	 * `symfs`, then at the path itself, and then asked of debuginfod. */
	const char *prefix, *symfs;
	uint64_t prefix_strip;
	const struct hl_notifier *notifier;
};

/* The profile, the section's events and the names must outlive the annotator, and the profile must not
 * change meanwhile. Lines and inlined frames are found whatever options the names have. */
struct hl_error *hl_annotator_create(const struct hl_profile *profile, const struct hl_section *section,
				     struct hl_names *names, const struct hl_annotate_options *options,
				     struct hl_annotator **out) HL_MUST_USE;
void hl_annotator_destroy(struct hl_annotator *annotator);
HL_DEFINE_OWNED(hl_annotator)

/* A function to annotate. It need not have samples. */
struct hl_subject {
	struct hl_image *image;
	struct hl_symbol symbol;
	const char *name; /* the symbol's, as it is shown */
	const char
		*inlined; /* if not NULL, only the code of this function, inlined in the symbol, is meant */
};

/* For a row of a report. An inlined function gives its copy in the first symbol that it was found in. */
struct hl_error *hl_subject_of(struct hl_annotator *annotator, const struct hl_function *function,
			       struct hl_subject *out) HL_MUST_USE;
