/* A colour for each library, the same in the SVG and in the page. */
#pragma once

#include "view/export/export.h"

struct hl_library {
	const char *name;
	uint64_t period; /* of its own code */
	bool is_kernel;
	unsigned hue; /* in OKLCH's degrees */
};

struct hl_palette {
	HL_VEC(struct hl_library) libraries; /* heaviest first */
	HL_MAP(uint32_t) by_name;
};

/* Fills an empty palette. */
struct hl_error *hl_palette_make(const struct hl_export *export, struct hl_palette *palette) HL_MUST_USE;
void hl_palette_deinit(struct hl_palette *palette);
/* An index into `libraries`, or HL_NO_ID if the label is no function. */
uint32_t hl_palette_library(const struct hl_palette *palette, const struct hl_label *label);
