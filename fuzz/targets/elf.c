/* ELF files: headers, notes, symbols, stubs and MiniDebugInfo; as a program, a module and a vDSO. */
#include "binaries.h"

FUZZ_MUTATE_SECTIONS("!(.debug_*|.comment|.rodata|.data|.bss)")

static void question(struct hl_image *image)
{
	struct hl_elf *elf = hl_image_elf(image);
	if (!elf)
		return;
	struct fuzz_addresses addresses = fuzz_code_addresses(elf);
	for (size_t i = 0; i < addresses.count; i++) {
		struct hl_file_off offset;
		if (!hl_image_offset(image, addresses.items[i], &offset))
			continue;
		fuzz_name(image, offset);
		fuzz_read_bytes(hl_image_code(image, offset, UINT64_MAX));
	}
	fuzz_list_names(image);

	struct hl_data_symbol variable;
	hl_elf_foreach_header (header, elf) {
		if (hl_image_data_symbol(image, header->vaddr, &variable))
			FUZZ_CHECK(hl_image_data_symbol_named(image, variable.name, &variable));
	}
}

void fuzz_one(struct hl_bytes input)
{
	HL_OWNED(hl_images) *images = fuzz_images((struct hl_images_options){ 0 });
	struct hl_image *image;
	if (fuzz_succeeds(hl_images_open(images, fuzz_file("input", input), &image)))
		question(image);
	if (input.size)
		question(fuzz_image(images,
				    (struct hl_image_spec){ HL_IMAGE_VDSO, "[vdso]", .contents = input }));
}
