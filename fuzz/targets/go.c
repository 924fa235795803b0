/* Go's table of functions, lines and inlined calls. */
#include "binaries.h"
#include "binary/go/table.h"

FUZZ_MUTATE_SECTIONS("@(.gopclntab|.go.module|.noptrdata|.rodata)")

enum { FUNCTIONS_ASKED = 32, PLACES_IN_A_FUNCTION = 8 };

void fuzz_one(struct hl_bytes input)
{
	HL_OWNED(hl_elf) *elf = fuzz_open_elf(input);
	HL_OWNED(hl_go_table) *table = NULL;
	if (!elf || !fuzz_succeeds(hl_go_table_open(elf, &table)) || !table)
		return;
	fuzz_read_frames(hl_go_frames(table, hl_elf_info(elf)->entry));
	for (size_t i = 0, asked = 0; i < hl_go_function_count(table); i++) {
		struct hl_go_function function;
		if (!hl_go_function_at(table, i, &function) || asked++ >= FUNCTIONS_ASKED)
			continue;
		fuzz_read_text(function.name);
		for (uint64_t place = 0; place <= PLACES_IN_A_FUNCTION; place++) {
			uint64_t address = function.start.v + function.size * place / PLACES_IN_A_FUNCTION;
			fuzz_read_frames(hl_go_frames(table, (struct hl_elf_vaddr){ address }));
		}
	}
}
