/* An object is an image's ELF file together with its separate debug file, and all that is read from the
 * two: symbols, DWARF, Go's table and unwind tables, each on first need. Private to binary/. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/kinds/kind.h"

struct hl_object;

/* Makes `elf` the image's object. Takes `elf` over, also on failure. */
struct hl_error *hl_object_adopt(struct hl_image *image, struct hl_elf *elf) HL_MUST_USE;
void hl_object_destroy(struct hl_object *object);

/* All of these accept a NULL object, which has nothing. */

struct hl_elf *hl_object_elf(struct hl_object *object);
struct hl_elf *hl_object_debug_file(struct hl_object *object);
struct hl_dwarf *hl_object_dwarf(struct hl_object *object);
struct hl_unwind_tables *hl_object_unwind_tables(struct hl_object *object);
struct hl_unwind_tables *hl_object_debug_unwind_tables(struct hl_object *object);

bool hl_object_symbol(struct hl_object *object, struct hl_file_off offset, struct hl_symbol *out);
void hl_object_each_name(struct hl_object *object, struct hl_file_off from, hl_symbol_visitor *visit,
			 void *context);
const struct hl_symbols *hl_object_variables(struct hl_object *object);
/* The address of any symbol, even one that marks a place and has no type. */
bool hl_object_address_of(struct hl_object *object, const char *name, struct hl_elf_vaddr *out);

struct hl_source_frames hl_object_frames(struct hl_object *object, struct hl_file_off offset);
struct hl_bytes hl_object_code(struct hl_object *object, struct hl_file_off offset, uint64_t size);
