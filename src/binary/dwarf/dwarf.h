/* Source lines and inlined frames from one file's DWARF. Units are indexed by address on first use
 * and decoded on their first hit. One thread at a time.
 *
 * This is our own reader because libdw inflates every section when it opens a file: for the JVM's debug
 * file, 2 s and 495 MiB before the first answer. Types and variables are left to libdw (libdw.h). */
#pragma once

#include "binary/elf/elf.h"
#include "binary/source_frame.h"

struct hl_dwarf;

/* `elf` must outlive the result. Sets `*out` to NULL if the file has no DWARF. */
struct hl_error *hl_dwarf_open(struct hl_elf *elf, struct hl_dwarf **out) HL_MUST_USE;
void hl_dwarf_destroy(struct hl_dwarf *dwarf);
HL_DEFINE_OWNED(hl_dwarf)

/* More places to look for the files that DWARF refers to. Any field may be NULL. */
struct hl_dwarf_search {
	const char *binary_path; /* where the program ran from: .dwp and .dwo files may lie beside it */
	const char *symfs;	 /* put before absolute paths */
	/* Opens the debug file that has this build ID, for the caller to own, or returns NULL. */
	struct hl_elf *(*open_by_build_id)(void *context, const struct hl_build_id *build_id);
	/* The same for a split file that is nowhere else: a .dwo by its recorded name, or ".dwp". */
	struct hl_elf *(*open_split)(void *context, const char *name);
	void *context;
};

/* Call before any lookup. The strings must outlive `dwarf`. */
void hl_dwarf_set_search(struct hl_dwarf *dwarf, const struct hl_dwarf_search *search);

/* Empty where nothing is known. The array lasts until the next call. */
struct hl_source_frames hl_dwarf_frames(struct hl_dwarf *dwarf, struct hl_elf_vaddr vaddr);

/* The first thing that has cost a lookup its lines or inlined frames, or NULL. The code is HL_NOT_FOUND
 * for a missing .dwo, .dwp or shared debug file. Borrowed. */
const struct hl_error *hl_dwarf_problem(const struct hl_dwarf *dwarf);

/* Visits the other files that lookups have used. `split_name` is as for open_split, or NULL for dwz's. */
struct hl_error *hl_dwarf_each_companion(const struct hl_dwarf *dwarf,
					 struct hl_error *(*visit)(void *context, const struct hl_elf *elf,
								   const char *split_name),
					 void *context) HL_MUST_USE;
