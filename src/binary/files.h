/* The files that an image's names and lines came from, for taking them to another machine. */
#pragma once

#include "binary/image.h"
#include "binary/store.h"

typedef struct hl_error *hl_file_visitor(void *context, const struct hl_store_item *item,
					 struct hl_bytes contents);

/* Visits each file as the store item under which the image would look for it. Of split DWARF, it visits
 * the files that lookups have needed so far. */
struct hl_error *hl_image_each_file(struct hl_image *image, hl_file_visitor *visit, void *context)
	HL_MUST_USE;
