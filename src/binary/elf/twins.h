/* A build ID is normally a hash, but a linker also takes any literal. So different files can share one: we
 * call them twins. Only their code tells them apart. */
#pragma once

#include "binary/elf/elf.h"

/* Whether the ID, padded or not, is as long as a linker's hash. If not, it was surely chosen by hand. */
bool hl_build_id_may_be_hash(const struct hl_build_id *id);

/* Whether the two hold different code. A file equals its stripped copy and its debug file. */
bool hl_elf_code_differs(struct hl_elf *a, struct hl_elf *b);
/* The same, for a file that may not be there. Then, or if `path` is NULL, it is false. */
bool hl_elf_code_differs_from(struct hl_elf *elf, const char *path);
