/* The modules that this machine's kernel has loaded, and their files. */
#pragma once

#include "base/address.h"
#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

struct hl_loaded_module {
	const char *name;
	const char *path;	/* of the installed file, or "[NAME]" if there is none */
	struct hl_addr address; /* 0 if the kernel hides it */
	uint64_t size;
};

struct hl_loaded_modules {
	HL_VEC(struct hl_loaded_module) all;
};

/* Fills an empty `out`, with its strings in `arena`. The lists are looked up under `root`: "" but in tests. A
 * kernel without modules has no lists, which is no error. */
struct hl_error *hl_loaded_modules_read(const char *root, struct hl_arena *arena,
					struct hl_loaded_modules *out) HL_MUST_USE;
/* "/lib/snd-pcm.ko.xz" is the module snd_pcm. NULL if memory runs out. */
const char *hl_module_name(struct hl_arena *arena, const char *path);
