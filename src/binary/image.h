/* An image is one piece of code that frames point into: an ELF file, the kernel, a module, a process's
 * JIT code, or a table of imported names. It knows no processes and no clock.
 *
 * Everything is loaded on first need. A lookup never fails: a missing or damaged file costs its names,
 * is warned about once, and is remembered in the image's status. Different images may be used from
 * different threads at once; one image, from one thread at a time. */
#pragma once

#include "base/address.h"
#include "base/build_id.h"
#include "base/cursor.h"
#include "base/error.h"
#include "binary/source_frame.h"

#define HL_KERNEL_NAME "[kernel.kallsyms]"

struct hl_dwarf;
struct hl_elf;
struct hl_image;
struct hl_unwind_tables;

/* The comments say what an offset into such an image is. */
enum hl_image_kind {
	HL_IMAGE_FILE,	    /* the offset in the file */
	HL_IMAGE_VDSO,	    /* the same */
	HL_IMAGE_KERNEL,    /* the address during the recording */
	HL_IMAGE_MODULE,    /* the distance from the module's load address */
	HL_IMAGE_ANONYMOUS, /* the address; names come from the process's perf map */
	HL_IMAGE_JITTED,    /* the distance from the start of one jitdump load */
	HL_IMAGE_KSYMBOL,   /* the distance from the start of one BPF program or trampoline */
	HL_IMAGE_IMPORTED,  /* the number of a name */
	HL_IMAGE_OPAQUE,    /* anything: [stack], [vsyscall] and the like have no names */
};

struct hl_image_info {
	uint32_t index; /* dense, in order of creation */
	enum hl_image_kind kind;
	const char *path;	/* as `script` shows it */
	const char *short_name; /* as `report` shows it: "libc.so.6", "[kernel.kallsyms]", "[JIT] tid 7" */
	struct hl_build_id build_id;
	bool is_identified;	     /* by that or by a key of the store, so that its file cannot change */
	struct hl_addr load_address; /* of a module or a BPF program, where known; otherwise 0 */
};

/* An image begins with its info, which each sample asks for. */
static inline const struct hl_image_info *hl_image_info(const struct hl_image *image)
{
	return (const struct hl_image_info *)image;
}

struct hl_symbol {
	const char *name; /* as linked; NULL for a function known only by its unwind entry */
	struct hl_file_off start;
	uint64_t size;
	bool is_ambiguous; /* other code had this address at another time */
	bool is_ifunc;	   /* the code only chooses which function the name will mean */
	bool is_undivided; /* every offset in it is known to give this same symbol */
};

/* The function that holds `offset`. False if not even its bounds are known. */
bool hl_image_symbol(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out);
/* Calls `visit` for each named function in address order, until it returns false. It leaves out PLT stubs
 * and the names in a perf map. */
void hl_image_each_symbol(struct hl_image *image,
			  bool (*visit)(void *context, const struct hl_symbol *symbol), void *context);

/* Calls `visit` for the other names of the function that holds `offset`, until it returns false: its
 * aliases, and any functions that the linker folded into it. A symbol table cannot tell these apart. */
void hl_image_each_alias(struct hl_image *image, struct hl_file_off offset,
			 bool (*visit)(void *context, const struct hl_symbol *symbol), void *context);

/* A variable's symbol. It has no offset, as .bss is not in the file. */
struct hl_data_symbol {
	const char *name;
	struct hl_elf_vaddr start;
	uint64_t size;
};

bool hl_image_data_symbol(struct hl_image *image, struct hl_elf_vaddr vaddr, struct hl_data_symbol *out);
/* Lookups by the name as linked, with or without its "@VERSION"; aliases count. They read the whole
 * table. Several static functions can have one name, so each is visited, until `visit` returns false. */
void hl_image_each_symbol_named(struct hl_image *image, const char *name,
				bool (*visit)(void *context, const struct hl_symbol *symbol), void *context);
bool hl_image_data_symbol_named(struct hl_image *image, const char *name, struct hl_data_symbol *out);

/* Lines and inlined frames, from whatever the image has. The array lasts until the next call. */
struct hl_source_frames hl_image_source_frames(struct hl_image *image, struct hl_file_off offset);

/* Asks debuginfod, if the user has set it up, for a file that those name. The copy's path, to free; or NULL.
 */
char *hl_image_download_source(struct hl_image *image, const char *source) HL_MUST_USE;

/* Up to `size` bytes of code, which last until the next call. Empty if they cannot be had. */
struct hl_bytes hl_image_code(struct hl_image *image, struct hl_file_off offset, uint64_t size);

/* Between offsets and the addresses that the image's symbols, DWARF and unwind tables use. */
bool hl_image_vaddr(struct hl_image *image, struct hl_file_off offset, struct hl_elf_vaddr *out);
bool hl_image_offset(struct hl_image *image, struct hl_elf_vaddr vaddr, struct hl_file_off *out);

/* These belong to the image, and are NULL where it has none. */
struct hl_elf *hl_image_elf(struct hl_image *image);
struct hl_elf *hl_image_debug_file(struct hl_image *image); /* a separate one */
struct hl_dwarf *hl_image_dwarf(struct hl_image *image);
struct hl_unwind_tables *hl_image_unwind_tables(struct hl_image *image);
/* Those of the separate debug file. Finding it has a cost, so ask only when the others fail. */
struct hl_unwind_tables *hl_image_debug_unwind_tables(struct hl_image *image);

enum hl_image_trust {
	HL_IMAGE_VERIFIED,   /* the file in use is the one that ran */
	HL_IMAGE_UNVERIFIED, /* the recording gives nothing to check it against */
	HL_IMAGE_MISSING,
	HL_IMAGE_CHANGED, /* only other builds were found */
	HL_IMAGE_DAMAGED,
};

/* Looks for the file if that has not been done. */
enum hl_image_trust hl_image_trust(struct hl_image *image);
