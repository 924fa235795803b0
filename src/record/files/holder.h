/* Takes hold of files as they are mapped. By the time a sample needs one, its path may lead nowhere or to
 * another file: the program was rebuilt or deleted, or its container is gone. */
#pragma once

#include "perfdata/sideband.h"

/* Opens the file that `mapping` is of, through the process's own view, and checks that it is that file.
 * Returns -1 if there is no way to. */
int hl_open_mapped_file(const struct hl_mmap_record *mapping);

/* Equal for the mappings of one file. */
uint64_t hl_mapped_file_key(const struct hl_mmap_record *mapping);

struct hl_holder;

/* Beyond `capacity` files, it lets go of the oldest. */
struct hl_error *hl_holder_create(size_t capacity, struct hl_holder **out) HL_MUST_USE;
void hl_holder_destroy(struct hl_holder *holder);

/* The file's descriptor, which lasts until the next call; or -1. */
int hl_holder_get(struct hl_holder *holder, const struct hl_mmap_record *mapping);
/* 0 for a file that is as it was when first held; otherwise a number for its present contents. */
uint32_t hl_holder_revision(struct hl_holder *holder, const struct hl_mmap_record *mapping);
