/* The part of a profile that the browser is looking at: one section, and perhaps one thread or one
 * library of it. Every screen shares it. */
#pragma once

#include "annotate/annotator.h"
#include "profile/table.h"

struct hl_focus_source {
	struct hl_names *names;
	/* The keys and other options for a section's table. Totals and trees are added where it has stacks.
	 */
	struct hl_table_options (*table_options)(const void *context, const struct hl_section *section);
	const void *context;
	struct hl_annotate_options annotate;
};

/* Set `source`, and then call hl_focus_show(). */
struct hl_focus {
	struct hl_focus_source source;
	const struct hl_profile *profile;
	const struct hl_sections *sections; /* each with one column */
	size_t section;

	char *thread; /* its name, or NULL for all threads */
	uint32_t tid;
	const char *dso; /* or NULL for all libraries */
	bool only_kernel;

	/* Changes whenever what came from the table or the annotator is no longer valid. Never 0. */
	uint64_t generation;

	/* private */
	struct hl_table *whole_table,
		*thread_table; /* the first is kept during a zoom, to come back at once */
	struct hl_annotator *annotator;
};

/* Both must last, unchanged, until the next call. */
void hl_focus_show(struct hl_focus *focus, const struct hl_profile *profile,
		   const struct hl_sections *sections);
void hl_focus_deinit(struct hl_focus *focus);

/* NULL if there are no samples; then so are the table and the annotator. */
const struct hl_section *hl_focus_section(const struct hl_focus *focus);
/* These are made on first need, and belong to the focus. */
struct hl_error *hl_focus_table(struct hl_focus *focus, const struct hl_table **out) HL_MUST_USE;
struct hl_error *hl_focus_annotator(struct hl_focus *focus, struct hl_annotator **out) HL_MUST_USE;

void hl_focus_next_section(struct hl_focus *focus, bool backwards);

/* A row for each thread, or for each that ran the code of one of the table's rows. The caller owns it. */
struct hl_error *hl_focus_threads(const struct hl_focus *focus, const struct hl_row *row,
				  struct hl_table **out) HL_MUST_USE;
/* `thread` is the key of one of those rows, or NULL for all threads. */
struct hl_error *hl_focus_zoom_thread(struct hl_focus *focus, const struct hl_context_key *thread)
	HL_MUST_USE;
/* Zooms to the thread in which a row of the table cost most. */
struct hl_error *hl_focus_zoom_thread_of(struct hl_focus *focus, const struct hl_row *row) HL_MUST_USE;
void hl_focus_zoom_library(struct hl_focus *focus, const char *dso, bool only_kernel);
/* Undoes the zoom to a library, or else to a thread. False if there was neither. */
bool hl_focus_zoom_out(struct hl_focus *focus);

/* Whether the zoom to a library lets this through. Either may be NULL if it is not known. */
bool hl_focus_includes(const struct hl_focus *focus, const char *dso, const struct hl_function *function);
