/* The kernel moves at each boot, and a module at each load, so a definition names their addresses by symbol.
 */
#pragma once

#include "probe/site.h"

/* "vfs_read+8" or "ext4:ext4_readdir+0". */
struct hl_error *hl_kernel_place(struct hl_probe_target *target, const struct hl_site *site, const char **out)
	HL_MUST_USE;
/* The fetch of a global variable: "@jiffies+0". */
struct hl_error *hl_kernel_data_fetch(struct hl_probe_target *target, const struct hl_site *site,
				      struct hl_elf_vaddr address, const char **out) HL_MUST_USE;
