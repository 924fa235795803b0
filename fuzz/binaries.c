#include "binaries.h"

#include "base/out.h"
#include "binary/demangle.h"

enum { ADDRESSES_IN_A_SECTION = 40, NAMES_LOOKED_UP = 8 };

struct fuzz_pair fuzz_split(struct hl_bytes input)
{
	const uint8_t *second = input.size ? memmem(input.data + 1, input.size - 1, ELFMAG, SELFMAG) : NULL;
	size_t first_size = second ? (size_t)(second - input.data) : input.size;
	return (struct fuzz_pair){ { input.data, first_size }, { second, input.size - first_size } };
}

struct hl_elf *fuzz_open_elf(struct hl_bytes bytes)
{
	struct hl_elf *elf = NULL;
	fuzz_succeeds(hl_elf_open_memory(bytes, fuzz_path("input"), &elf));
	return elf;
}

struct hl_images *fuzz_images(struct hl_images_options options)
{
	options.symfs = fuzz_path("");
	options.offline = true;
	options.notifier = &fuzz_notifier;
	struct hl_images *images = NULL;
	FUZZ_CHECK(fuzz_succeeds(hl_images_create(&options, &images)));
	return images;
}

struct hl_image *fuzz_image(struct hl_images *images, struct hl_image_spec spec)
{
	spec.hostname = "another-host";
	spec.os_release = "another-release";
	struct hl_image *image = NULL;
	FUZZ_CHECK(fuzz_succeeds(hl_images_get(images, &spec, &image)));
	return image;
}

struct fuzz_addresses fuzz_code_addresses(const struct hl_elf *elf)
{
	struct fuzz_addresses addresses = { { hl_elf_info(elf)->entry }, 1 };
	hl_elf_foreach_header (header, elf) {
		if (!(header->flags & SHF_EXECINSTR))
			continue;
		uint64_t step = HL_MAX(header->size / ADDRESSES_IN_A_SECTION, 4) | 1;
		for (uint64_t i = 0; i <= header->size / step && addresses.count < FUZZ_MAX_ADDRESSES; i++)
			addresses.items[addresses.count++].v = header->vaddr.v + i * step;
	}
	return addresses;
}

void fuzz_read_frames(struct hl_source_frames frames)
{
	for (size_t i = 0; i < frames.count; i++) {
		fuzz_read_text(frames.items[i].function);
		fuzz_read_text(frames.items[i].file);
	}
}

static bool read_name(void *context, const struct hl_symbol *symbol)
{
	fuzz_read_text(symbol->name);
	return true;
}

void fuzz_name(struct hl_image *image, struct hl_file_off offset)
{
	struct hl_symbol symbol;
	if (hl_image_symbol(image, offset, &symbol))
		fuzz_read_text(symbol.name);
	hl_image_each_alias(image, offset, read_name, NULL);
	fuzz_read_frames(hl_image_source_frames(image, offset));
}

struct listing {
	struct hl_symbol first[NAMES_LOOKED_UP];
	size_t count;
};

static bool list_name(void *context, const struct hl_symbol *symbol)
{
	struct listing *listing = context;
	HL_AUTO_OUT struct hl_out demangled = { 0 };
	hl_demangle(symbol->name, &demangled);
	if (listing->count < NAMES_LOOKED_UP)
		listing->first[listing->count++] = *symbol;
	return true;
}

void fuzz_list_names(struct hl_image *image)
{
	struct listing listing = { 0 };
	hl_image_each_symbol(image, list_name, &listing);
	for (size_t i = 0; i < listing.count; i++) {
		const struct hl_symbol *symbol = &listing.first[i];
		fuzz_name(image, (struct hl_file_off){ symbol->start.v + symbol->size - 1 });
		hl_image_each_symbol_named(image, symbol->name, read_name, NULL);
	}
}
