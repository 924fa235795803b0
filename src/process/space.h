/* An address space: which mapping holds each address now. A NULL space is empty. */
#pragma once

#include "binary/image.h"
#include "perfdata/sideband.h"

/* One mapping as it was recorded, whatever parts of it later ones have covered. */
struct hl_mapping {
	struct hl_mmap_record record;
	enum hl_image_kind kind;
	struct hl_image *image; /* NULL until a frame falls in it */
	uint32_t image_pid;	/* anonymous memory is another image in each process that inherits it */
	uint32_t holders;
};

/* `address` must lie in `mapping`. */
static inline struct hl_file_off hl_mapping_offset(const struct hl_mapping *mapping, struct hl_addr address)
{
	return (struct hl_file_off){ address.v - mapping->record.start + mapping->record.page_offset };
}

struct hl_space;

/* Another handle on the same contents. A change through one handle does not show through the others. */
struct hl_space *hl_space_share(struct hl_space *space);
void hl_space_release(struct hl_space *space);

/* Adds a copy of `mapping`, whose path must outlive the space, over whatever lay there. `*replaced` says
 * whether anything did. */
struct hl_error *hl_space_map(struct hl_space **space, const struct hl_mapping *mapping, bool *replaced)
	HL_MUST_USE;
struct hl_error *hl_space_unmap(struct hl_space **space, struct hl_addr start, uint64_t size) HL_MUST_USE;

/* NULL if there is none. The result lasts until the space changes. */
struct hl_mapping *hl_space_find(const struct hl_space *space, struct hl_addr address);

/* Addresses from `first` to `last`, both included. */
struct hl_extent {
	uint64_t first, last;
};

/* Cuts `extent`, which holds `address`, down to where hl_space_find() gives the same as for that. */
void hl_space_narrow(const struct hl_space *space, struct hl_addr address, struct hl_extent *extent);

/* For one subject and edition, a mapping that did not match must not come to. */
struct hl_space_question {
	bool (*matches)(void *context, const struct hl_mapping *mapping);
	void *context;
	uint32_t subject, edition;
};

/* The lowest mapping that matches, as hl_space_find() gives it. Asking again costs only as much as the space
 * has changed. */
struct hl_error *hl_space_search(struct hl_space *space, const struct hl_space_question *question,
				 struct hl_mapping **out) HL_MUST_USE;

typedef void hl_space_visitor(void *context, const struct hl_mapping *part);
/* Visits, in address order, each part of a mapping that nothing has covered, as a mapping of its own. */
void hl_space_each(const struct hl_space *space, hl_space_visitor *visit, void *context);
