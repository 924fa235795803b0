/* The parts of a jitdump that its index and the images of its loads share. Private to this folder. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/kinds/kind.h"

/* A part of the file. Only places are kept, as a dump holds all the code that was ever compiled. */
struct hl_dump_part {
	uint64_t offset;
	uint32_t size;
};

/* One piece of code. */
struct hl_jit_load {
	uint64_t address; /* where it was first put, which its lines refer to */
	struct hl_dump_part name, code, lines, unwinding;
	struct hl_image *image; /* once a frame has fallen in it */
};

/* Makes the image of a load. `holder` is the image that holds the dump. */
struct hl_error *hl_jitted_create(struct hl_image *holder, struct hl_jit_load *load) HL_MUST_USE;
void hl_jitted_set_ambiguous(struct hl_image *image);

/* A part's bytes and a NUL, in `arena`. Empty if they cannot be read. */
struct hl_cursor hl_jitdump_read(const struct hl_jitdump *dump, struct hl_dump_part part,
				 struct hl_arena *arena);
const struct hl_elf_info *hl_jitdump_target(const struct hl_jitdump *dump);
