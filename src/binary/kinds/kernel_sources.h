/* What the kernel, its modules and its BPF programs share: where their kallsyms and their code come from. */
#pragma once

#include "binary/kernel/kcore.h"
#include "binary/kinds/kind.h"
#include "binary/symbols.h"

/* The state of all three kinds. */
struct hl_kernel_state {
	const struct hl_kallsyms *kallsyms; /* or NULL */
	struct hl_kallsyms *own_kallsyms;
	uint64_t slide;		  /* an address in the recording, less the same in kallsyms */
	struct hl_interner names; /* those of kallsyms that were handed out, now with a NUL */
	struct hl_symbols module_symbols;

	bool were_kcores_opened;
	struct hl_kcore *saved_kcore, *running_kcore;
	struct hl_out code;
};

/* Gives the image an empty state, unless it has one. */
struct hl_error *hl_kernel_state_create(struct hl_image *image, struct hl_kernel_state **out) HL_MUST_USE;
void hl_kernel_state_destroy(void *state);
/* NULL if memory runs out. */
const char *hl_kernel_state_name(struct hl_kernel_state *state, const struct hl_kernel_symbol *symbol);

/* What the store has the kallsyms of the image's kernel under. */
struct hl_build_id hl_kallsyms_key(const struct hl_image *image);
/* Offers `accept` each kallsyms that may be the recorded kernel's, best first, until it takes one. That one
 * is left in the state, and sets the image's status. */
bool hl_kernel_find_kallsyms(struct hl_image *image,
			     bool (*accept)(struct hl_image *image, const struct hl_kallsyms *kallsyms));
/* This machine's kallsyms if it runs the recorded kernel and shows addresses, or else NULL. */
const struct hl_kallsyms *hl_kernel_running_kallsyms(struct hl_image *image);

/* Code from the recording's copy of kcore, else the image's ELF file, else this machine's kcore.
 * `locate` turns an address during the recording into the address now, or returns false. */
struct hl_bytes hl_kernel_code(struct hl_image *image, struct hl_file_off offset, uint64_t size,
			       bool (*locate)(struct hl_image *image, struct hl_addr *address));
