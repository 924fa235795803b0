#include <fnmatch.h>
#include <gelf.h>

#include "binaries.h"

/* Weak, as a program that only replays has no libFuzzer, and never mutates. */
__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* One mutation in this many is of each of the rarer kinds. */
enum { RARELY = 16 };

struct part {
	uint64_t offset, size;
};

static struct part choose_part(const struct hl_elf *elf, const char *pattern, unsigned *seed)
{
	const struct hl_elf_section_header *chosen = NULL;
	int matches = 0;
	hl_elf_foreach_header (header, elf) {
		if (header->size && fnmatch(pattern, header->name, FNM_EXTMATCH) == 0 &&
		    rand_r(seed) % ++matches == 0)
			chosen = header;
	}
	GElf_Ehdr file;
	if (!gelf_getehdr(hl_elf_handle(elf), &file))
		return (struct part){ 0 };
	int kind = rand_r(seed) % RARELY;
	if (!chosen || kind == 0)
		return (struct part){ 0, file.e_phoff + (uint64_t)file.e_phnum * file.e_phentsize };
	if (kind == 1 || kind == 2)
		return (struct part){ file.e_shoff + (uint64_t)chosen->index * file.e_shentsize,
				      file.e_shentsize };
	return (struct part){ chosen->offset.v, chosen->size };
}

size_t fuzz_mutate_elf(uint8_t *data, size_t size, size_t max_size, unsigned seed, const char *pattern)
{
	struct fuzz_pair pair = fuzz_split((struct hl_bytes){ data, size });
	struct hl_bytes file = pair.second.size && rand_r(&seed) % 2 ? pair.second : pair.first;
	HL_OWNED(hl_elf) *elf = NULL;
	hl_error_destroy(hl_elf_open_memory(file, "", &elf));
	struct part part =
		elf && rand_r(&seed) % RARELY ? choose_part(elf, pattern, &seed) : (struct part){ 0 };
	if (!part.size || part.offset >= file.size)
		return LLVMFuzzerMutate(data, size, max_size);
	size_t part_size = (size_t)HL_MIN(part.size, file.size - part.offset);
	LLVMFuzzerMutate(data + (file.data - data) + part.offset, part_size, part_size);
	return size;
}
