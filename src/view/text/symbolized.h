/* What is at one address of an image, as text or as one line of JSON. */
#pragma once

#include "base/out.h"
#include "binary/image.h"

struct hl_symbolized_style {
	bool json, mangled, inlines;
};

/* `asked` is the number that the user gave. `image` is NULL if it stands for no place in one. */
struct hl_error *hl_symbolized_print(const struct hl_symbolized_style *style, uint64_t asked,
				     struct hl_image *image, struct hl_file_off offset, struct hl_out *out)
	HL_MUST_USE;
