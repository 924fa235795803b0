/* What the targets that read code share. */
#pragma once

#include "binary/elf/elf.h"
#include "binary/images.h"
#include "harness.h"

/* An input may be two files, one after the other: the second is the first ELF file past its start. */
struct fuzz_pair {
	struct hl_bytes first, second;
};
struct fuzz_pair fuzz_split(struct hl_bytes input);

/* NULL if it is no ELF file. It lies on the heap, where the sanitizer sees a read past its end. */
struct hl_elf *fuzz_open_elf(struct hl_bytes bytes);
/* Images that look for files in the scratch folder alone. */
struct hl_images *fuzz_images(struct hl_images_options options);
/* `spec` must have a path. */
struct hl_image *fuzz_image(struct hl_images *images, struct hl_image_spec spec);

enum { FUZZ_MAX_ADDRESSES = 96 };
struct fuzz_addresses {
	struct hl_elf_vaddr items[FUZZ_MAX_ADDRESSES];
	size_t count;
};
/* The entry point, and addresses spread over the file's code. */
struct fuzz_addresses fuzz_code_addresses(const struct hl_elf *elf);

void fuzz_read_frames(struct hl_source_frames frames);
/* Asks for the function at `offset`, its other names and its lines. */
void fuzz_name(struct hl_image *image, struct hl_file_off offset);
/* Lists the functions, and looks the first few up again by address and by name. */
void fuzz_list_names(struct hl_image *image);

/* Most of an ELF file means nothing to any one parser, and moving a byte breaks every offset after it. So
 * this nearly always changes bytes in place, in a section whose name matches `pattern` or in its header. The
 * pattern is as for fnmatch() with FNM_EXTMATCH. */
size_t fuzz_mutate_elf(uint8_t *data, size_t size, size_t max_size, unsigned seed, const char *pattern);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
#define FUZZ_MUTATE_SECTIONS(pattern)                                                              \
	size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) \
	{                                                                                          \
		return fuzz_mutate_elf(data, size, max_size, seed, pattern);                       \
	}
