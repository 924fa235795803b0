/* One open ELF file, of any CPU, word size and byte order. One thread at a time. */
#pragma once

#include <libelf.h>

#include "base/address.h"
#include "base/build_id.h"
#include "base/cursor.h"
#include "base/error.h"

struct hl_elf;

struct hl_elf_info {
	const char *path;
	uint16_t machine, type;
	uint8_t word_size;
	bool big_endian;
	struct hl_elf_vaddr entry;
	struct hl_build_id build_id;
	struct hl_bytes bytes; /* the whole file; reading its DWARF may patch it */
};

/* A section's header, as it was when the file was opened. */
struct hl_elf_section_header {
	const char *name;
	uint32_t index, type, link, info;
	uint64_t flags, size, alignment;
	struct hl_elf_vaddr vaddr;
	struct hl_file_off offset;
};

struct hl_elf_section {
	struct hl_bytes bytes; /* decompressed; they last as long as the file */
	struct hl_elf_vaddr vaddr;
};

/* A compressed module (.ko.gz, .ko.xz, .ko.zst) is unpacked first. */
struct hl_error *hl_elf_open(const char *path, struct hl_elf **out) HL_MUST_USE;
/* `fd` is borrowed for the call only. `path` is for messages. */
struct hl_error *hl_elf_open_fd(int fd, const char *path, struct hl_elf **out) HL_MUST_USE;
/* Copies `bytes`. */
struct hl_error *hl_elf_open_memory(struct hl_bytes bytes, const char *path, struct hl_elf **out) HL_MUST_USE;
void hl_elf_destroy(struct hl_elf *elf);
HL_DEFINE_OWNED(hl_elf)

const struct hl_elf_info *hl_elf_info(const struct hl_elf *elf);
/* For libelf and libdw. Borrowed. The file is mapped privately, so its sections may be patched. */
Elf *hl_elf_handle(const struct hl_elf *elf);

/* NULL past the last section, or if none has that name. These never decompress. */
const struct hl_elf_section_header *hl_elf_header_at(const struct hl_elf *elf, size_t index);
const struct hl_elf_section_header *hl_elf_header_named(const struct hl_elf *elf, const char *name);
#define hl_elf_foreach_header(header, elf)                                                  \
	for (const struct hl_elf_section_header *header = hl_elf_header_at(elf, 0); header; \
	     header = hl_elf_header_at(elf, (size_t)header->index + 1))
/* Whether a section has bytes in this file. Here and below, ".debug_x" also finds ".zdebug_x". */
bool hl_elf_has_section(const struct hl_elf *elf, const char *name);
bool hl_elf_has_dwarf(const struct hl_elf *elf);
/* Whether the code was stripped out, as by `objcopy --only-keep-debug`. */
bool hl_elf_is_debug_only(const struct hl_elf *elf);

/* Empty if `header` is NULL, or the section has no bytes in this file. A section is decompressed once,
 * for libdw too: fetching it before dwarf_begin_elf() lets an older libdw read zstd. */
struct hl_bytes hl_elf_section_bytes(struct hl_elf *elf, const struct hl_elf_section_header *header);
/* The same by name. False in place of empty. */
bool hl_elf_section(struct hl_elf *elf, const char *name, struct hl_elf_section *out);
/* Where a section's zlib data lies, for a reader that inflates it piecemeal. */
struct hl_elf_zlib_stream {
	struct hl_file_off offset;
	uint64_t packed_size, size;
};
/* False if `header` is NULL, or the section is not compressed that way. */
bool hl_elf_zlib_stream(const struct hl_elf *elf, const struct hl_elf_section_header *header,
			struct hl_elf_zlib_stream *out);
/* Copies part of the file, where possible without bringing its pages into our memory. */
bool hl_elf_copy(const struct hl_elf *elf, struct hl_file_off offset, void *buffer, size_t size) HL_MUST_USE;
/* The first segment of a type such as PT_GNU_EH_FRAME, for files without section headers. */
bool hl_elf_segment(const struct hl_elf *elf, uint32_t type, struct hl_elf_section *out);
/* From `vaddr` to the end of the loaded segment that holds it. Empty if none does. */
struct hl_bytes hl_elf_bytes_at(const struct hl_elf *elf, struct hl_elf_vaddr vaddr);

/* Each segment has its own distance between offset and address, so these go through the one that holds
 * the input. False if none does. */
bool hl_elf_offset_to_vaddr(const struct hl_elf *elf, struct hl_file_off offset, struct hl_elf_vaddr *out);
bool hl_elf_vaddr_to_offset(const struct hl_elf *elf, struct hl_elf_vaddr vaddr, struct hl_file_off *out);

/* The GNU build ID among a run of ELF notes. Its size is 0 if there is none. */
struct hl_build_id hl_elf_notes_build_id(struct hl_cursor notes, size_t alignment);
/* The name and checksum of the debug file, from .gnu_debuglink. NULL if there is none. */
const char *hl_elf_debug_link(struct hl_elf *binary, uint32_t *crc);
