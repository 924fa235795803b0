/* What is probed: a program or library, the kernel, or one of its modules. */
#pragma once

#include "arch/arch.h"
#include "base/arena.h"
#include "base/out.h"
#include "binary/dwarf/libdw.h"
#include "binary/images.h"

enum hl_probe_target_kind { HL_PROBE_PROGRAM, HL_PROBE_KERNEL, HL_PROBE_MODULE };

/* With neither `binary` nor `module`, it is the kernel. */
struct hl_probe_target_spec {
	const char *binary;
	const char *module; /* the name of a loaded one, or a path */
	struct hl_images_options images;
};

struct hl_probe_target {
	enum hl_probe_target_kind kind;
	const char *name; /* the program's real path, the module's name, or "the kernel" */
	const struct hl_arch *arch;
	bool big_endian;
	bool is_foreign; /* a kernel or module that is not the one running */
	struct hl_image *image;
	struct hl_elf *elf;	/* NULL where there is only kallsyms */
	struct hl_dwarf *dwarf; /* or NULL */
	const struct hl_notifier *notifier;
	struct hl_arena arena; /* owns all that is found out about the target */

	/* private */
	struct hl_images *images;
	Dwarf_CFI *eh_frame;
};

/* `spec`'s strings must outlive the target. */
struct hl_error *hl_probe_target_create(const struct hl_probe_target_spec *spec, struct hl_probe_target **out)
	HL_MUST_USE;
void hl_probe_target_destroy(struct hl_probe_target *target);
HL_DEFINE_OWNED(hl_probe_target)

/* Says that `purpose` needs the debug information that the target lacks, and how to get it. */
struct hl_error *hl_probe_target_lacks_dwarf(const struct hl_probe_target *target, const char *purpose)
	HL_MUST_USE;
/* The unwind rules at an address, for the caller to free; or NULL. */
Dwarf_Frame *hl_probe_target_frame(struct hl_probe_target *target, struct hl_elf_vaddr vaddr);
