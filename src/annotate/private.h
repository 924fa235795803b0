/* What the parts of annotate/ share. */
#pragma once

#include "annotate/hints.h"
#include "annotate/passes.h"
#include "annotate/sources.h"
#include "base/map.h"

/* A frame that some stack of the section holds. */
struct hl_frame_site {
	uint64_t offset; /* where it is looked up */
	hl_frame_id frame;
};

/* Images that turn out to be the same build are one binary. */
struct hl_binary {
	struct hl_image *image;
	HL_VEC(struct hl_frame_site) sites; /* by offset */
	struct hl_hints hints;
	bool has_hints;
};

struct hl_annotator {
	const struct hl_profile *profile;
	struct hl_section section;
	struct hl_names *names;
	struct hl_annotate_options options;
	uint32_t columns;

	/* By frame, then column. A stack counts once for each frame that it holds beneath its first. */
	struct hl_weight *self, *callees;
	struct hl_passes passes; /* indexed on first need */
	struct hl_interner binary_keys;
	HL_VEC(struct hl_binary *) binaries; /* by the number of their key */

	struct hl_interner source_keys;
	HL_VEC(struct hl_source_file *) sources; /* the same */
	HL_MAP(const char *) shown_names;	 /* by the address of the name as linked */
	struct hl_interner strings;
	struct hl_arena arena;
};

/* These return NULL if memory runs out. */
struct hl_binary *hl_annotator_binary(struct hl_annotator *annotator, struct hl_image *image);
/* A name as linked, as it is shown. Equal names are equal pointers. `linked` must last as its image does. */
const char *hl_annotator_show(struct hl_annotator *annotator, const char *linked);

struct hl_frame_sites {
	const struct hl_frame_site *items;
	size_t count;
};

struct hl_frame_sites hl_binary_sites_in(const struct hl_binary *binary, const struct hl_symbol *symbol);

/* `out->image` is NULL if no function holds `offset`. */
struct hl_error *hl_subject_at(struct hl_annotator *annotator, struct hl_image *image,
			       struct hl_file_off offset, struct hl_subject *out) HL_MUST_USE;
/* The index in `frames` of the function that a subject means, or SIZE_MAX if it is not among them. */
size_t hl_subject_depth(struct hl_annotator *annotator, const struct hl_subject *subject,
			struct hl_source_frames frames);

static inline const struct hl_weight *hl_frame_weights(const struct hl_annotator *annotator,
						       const struct hl_weight *table, hl_frame_id frame)
{
	return table + (size_t)frame * annotator->columns;
}

static inline void hl_weights_add(const struct hl_annotator *annotator, struct hl_weight *total,
				  const struct hl_weight *more)
{
	for (uint32_t column = 0; column < annotator->columns; column++)
		hl_weight_add(&total[column], more[column]);
}
