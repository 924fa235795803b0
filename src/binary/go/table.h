/* Go's own table of functions, lines and inlined calls. The runtime needs it for tracebacks, so it
 * survives stripping. Go 1.18 and later. One thread at a time. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/source_frame.h"

struct hl_go_table;

/* `elf` must outlive the table. Sets `*out` to NULL, at little cost, if this is not a Go program. */
struct hl_error *hl_go_table_open(struct hl_elf *elf, struct hl_go_table **out) HL_MUST_USE;
void hl_go_table_destroy(struct hl_go_table *table);
HL_DEFINE_OWNED(hl_go_table)

struct hl_go_function {
	const char *name; /* lasts as long as the file */
	struct hl_elf_vaddr start;
	uint64_t size;
};

/* Functions are numbered in address order. False for a damaged entry. */
size_t hl_go_function_count(const struct hl_go_table *table);
bool hl_go_function_at(const struct hl_go_table *table, size_t index, struct hl_go_function *out);

/* Empty outside Go's code. The array lasts until the next call. */
struct hl_source_frames hl_go_frames(struct hl_go_table *table, struct hl_elf_vaddr vaddr);
