/* Decides which image a mapping, or a bare build ID, stands for, from all that the recording says about
 * its files. An entry of the build-ID table covers every mapping of its path that has no ID of its own;
 * one of our notes can narrow that to one inode or one process. */
#pragma once

#include "binary/images.h"
#include "process/space.h"

#define HL_GUEST_KERNEL_MAPPING_NAME "[guest.kernel.kallsyms"
#define HL_VDSO_NAME "[vdso]"
#define HL_VDSO32_NAME "[vdso32]"

enum hl_image_kind hl_mapping_kind(const struct hl_mmap_record *record);
bool hl_is_jitdump_path(const char *path);

struct hl_catalog;

/* `is_live`: the caller identifies each mapped file itself, so notes on earlier ones are not used. */
struct hl_error *hl_catalog_create(const struct hl_recording *recording, struct hl_images *images,
				   bool is_live, struct hl_catalog **out) HL_MUST_USE;
void hl_catalog_destroy(struct hl_catalog *catalog);
HL_DEFINE_OWNED(hl_catalog)

/* Takes in what the recording has gained, and tells the images that had no identity. */
struct hl_error *hl_catalog_update(struct hl_catalog *catalog) HL_MUST_USE;

/* Makes a mapping from its record, with a path that lasts as long as the catalog. */
struct hl_error *hl_catalog_mapping(struct hl_catalog *catalog, const struct hl_mmap_record *record,
				    struct hl_mapping *out) HL_MUST_USE;
/* Sets `mapping->image` for process `pid`. */
struct hl_error *hl_catalog_find_image(struct hl_catalog *catalog, struct hl_mapping *mapping, uint32_t pid)
	HL_MUST_USE;
/* Sets `*out` to NULL unless the mapping is of a jitdump file. */
struct hl_error *hl_catalog_find_jitdump(struct hl_catalog *catalog, const struct hl_mapping *mapping,
					 struct hl_jitdump **out) HL_MUST_USE;
/* A file of that ID which `space` maps, or else any that the recording names, or else one with no path.
 * The result belongs to the catalog or the space, and its image may not be set yet. */
struct hl_error *hl_catalog_mapping_by_id(struct hl_catalog *catalog, struct hl_space *space,
					  const struct hl_build_id *id, struct hl_mapping **out) HL_MUST_USE;
