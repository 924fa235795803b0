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

/* Another handle on the same contents, which are copied only when a holder changes them. Most forks go
 * on to exec, and so never pay for a copy. */
struct hl_space *hl_space_share(struct hl_space *space);
void hl_space_release(struct hl_space *space);

/* Adds a copy of `mapping`, whose path must outlive the space, over whatever lay there. `*replaced` says
 * whether anything did. */
struct hl_error *hl_space_map(struct hl_space **space, const struct hl_mapping *mapping, bool *replaced)
	HL_MUST_USE;
struct hl_error *hl_space_unmap(struct hl_space **space, struct hl_addr start, uint64_t size) HL_MUST_USE;

/* These return NULL if there is none. The result lasts until the space changes. */
struct hl_mapping *hl_space_find(struct hl_space *space, struct hl_addr address);
struct hl_mapping *hl_space_search(const struct hl_space *space,
				   bool (*matches)(void *context, const struct hl_mapping *mapping),
				   void *context);
/* Visits, in address order, each part of a mapping that nothing has covered, as a mapping of its own. */
void hl_space_each(const struct hl_space *space, void (*visit)(void *context, const struct hl_mapping *part),
		   void *context);
