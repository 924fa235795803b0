/* Finding an image's files. Every candidate's identity is checked, and every place tried is noted in the
 * image's status. Private to binary/. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/kinds/kind.h"

/* A search ends at the first candidate that passes: later tries do nothing. */
struct hl_search {
	struct hl_image *image;
	bool is_for_debug_file;

	/* The first of these that is set decides. With none, the recording's inode and time do. */
	const struct hl_build_id *store_key, *build_id;
	const uint32_t *crc;
	struct hl_elf *binary; /* whose code a debug file must describe, or NULL */

	struct hl_elf *found; /* the caller's to own */
	bool is_verified;
	enum hl_image_problem problem; /* the most telling reason for a refusal so far */
};

/* A search for the image's own file. */
struct hl_search hl_search_begin(struct hl_image *image);
/* Makes what was found the image's object, and sets its status. */
struct hl_error *hl_search_finish(struct hl_search *search) HL_MUST_USE;

void hl_search_file(struct hl_search *search, const char *path);
/* A path of the recorded machine, so under --symfs if that was given. */
void hl_search_system(struct hl_search *search, const char *format, ...) HL_PRINTF(2, 3);
void hl_search_memory(struct hl_search *search, struct hl_bytes bytes, const char *place);
void hl_search_store(struct hl_search *search, enum hl_store_kind kind);
/* The store's copy of a program or library, unless `original`, which may be NULL, shows it to be a twin. */
void hl_search_kept_binary(struct hl_search *search, const char *original);
/* /usr/lib/debug/.build-id, where a debug file has the suffix ".debug" and its binary none. */
void hl_search_debug_folder(struct hl_search *search, const char *suffix);
void hl_search_debuginfod(struct hl_search *search, bool wants_debug_file);

/* These return a file for the caller to own, or NULL. */
struct hl_elf *hl_find_debug_file(struct hl_image *image, struct hl_elf *binary);
struct hl_elf *hl_find_debug_file_by_id(struct hl_image *image, const struct hl_build_id *build_id);
/* A .dwo or .dwp file that came in an archive, and the key that it is kept under. */
struct hl_elf *hl_find_split_dwarf(struct hl_image *image, const char *name);
struct hl_build_id hl_split_dwarf_key(const struct hl_image *image, const char *name);

/* Whether the recording names this host, or none, and this release of the kernel. */
bool hl_recorded_on_this_kernel(const struct hl_image_spec *spec);
/* What to note about a file that could not be opened. */
const char *hl_describe_refusal(const struct hl_error *error);
