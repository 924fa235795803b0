/* Each address space is a type, so that mixing two of them does not compile. */
#pragma once

#include <stdint.h>

/* In a running process or kernel: samples, registers. */
struct hl_addr {
	uint64_t v;
};

/* In the file on disk: mappings, frames, uprobes. */
struct hl_file_off {
	uint64_t v;
};

/* As linked: symbols, DWARF, unwind tables. */
struct hl_elf_vaddr {
	uint64_t v;
};
