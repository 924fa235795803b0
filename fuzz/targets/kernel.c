/* The text of kallsyms, or of the lists of modules. An ELF file after it is kcore, vmlinux and a module. */
#include <sys/utsname.h>

#include "base/text.h"
#include "binaries.h"
#include "binary/kernel/kallsyms.h"
#include "binary/kernel/kcore.h"
#include "binary/kernel/modules.h"

FUZZ_MUTATE_SECTIONS("!(.debug_*|.comment)")

enum { SYMBOLS_ASKED = 32, CODE_SIZE = 64, SLIDE = 0x200000, MODULE_SIZE = 0x4000 };

static void question_kallsyms(const struct hl_kallsyms *kallsyms, struct hl_kcore *kcore)
{
	struct hl_cursor lines = hl_kallsyms_core_from(kallsyms, 0);
	struct hl_kernel_symbol symbol;
	for (int i = 0; i < SYMBOLS_ASKED && hl_kallsyms_next(&lines, &symbol); i++) {
		struct hl_kernel_symbol found;
		uint64_t size, address = symbol.address + (uint64_t)i % 3 - 1;
		if (hl_kallsyms_find(kallsyms, address, &found, &size)) {
			FUZZ_CHECK(address - found.address < size);
			fuzz_read_bytes(found.name);
		}
		HL_AUTO_OUT struct hl_out code = { 0 };
		if (kcore)
			hl_kcore_read(kcore, (struct hl_addr){ address }, CODE_SIZE, &code);
		FUZZ_CHECK(code.size <= CODE_SIZE);
	}
}

static void question_image(struct hl_images *images, struct hl_image_spec spec, uint64_t first_offset)
{
	struct hl_image *image = fuzz_image(images, spec);
	fuzz_name(image, (struct hl_file_off){ first_offset });
	fuzz_list_names(image);
}

static void question_images(const struct hl_kallsyms *kallsyms, struct hl_images_options options)
{
	HL_OWNED(hl_images) *images = fuzz_images(options);
	uint64_t text = 0;
	hl_kallsyms_address_of(kallsyms, "_text", &text);
	struct hl_image_spec spec = { HL_IMAGE_KERNEL, "[kernel.kallsyms]", .address = { text + SLIDE },
				      .anchor = "_text", .recording_directory = fuzz_path("recording") };
	question_image(images, spec, spec.address.v);

	struct hl_cursor lines = hl_kallsyms_modules(kallsyms);
	struct hl_kernel_symbol first;
	spec.kind = HL_IMAGE_MODULE;
	spec.address.v = hl_kallsyms_next(&lines, &first) ? first.address & -(uint64_t)MODULE_SIZE : 0;
	spec.size = MODULE_SIZE;
	spec.path = "/gone/a-b.ko";
	question_image(images, spec, 0);
	spec.path = "/kcore";
	question_image(images, spec, 0);
}

/* Each of the two lists skips the other's lines. */
static void as_lists_of_modules(struct hl_bytes text)
{
	struct utsname system;
	uname(&system);
	HL_AUTO_FREE char *installed = hl_format("lib/modules/%s/modules.dep", system.release);
	FUZZ_CHECK(installed);
	fuzz_file(installed, text);
	fuzz_file("proc/modules", text);
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	HL_AUTO_VEC struct hl_loaded_modules modules = { 0 };
	FUZZ_CHECK(fuzz_succeeds(hl_loaded_modules_read(fuzz_path(""), &arena, &modules)));
	hl_vec_foreach (module, &modules.all)
		fuzz_read_text(module->path);
}

void fuzz_one(struct hl_bytes input)
{
	struct fuzz_pair files = fuzz_split(input);
	if (input.size && memmem(files.first.data, files.first.size, ".ko", strlen(".ko")))
		as_lists_of_modules(files.first);
	const char *kallsyms_path = fuzz_file("kallsyms", files.first);
	const char *elf_path = fuzz_file("kcore", files.second);
	HL_OWNED(hl_kcore) *kcore = NULL;
	if (fuzz_succeeds(hl_kcore_open(elf_path, &kcore)))
		fuzz_succeeds(hl_kcore_save(fuzz_path(""), fuzz_path("saved")));

	/* A copy in a recording or in the store is used as it is, with no look at its order. */
	HL_OWNED(hl_kallsyms) *mapped = NULL;
	if (fuzz_succeeds(hl_kallsyms_map(fuzz_file("recording/kcore_dir/kallsyms", files.first), &mapped))) {
		question_kallsyms(mapped, kcore);
		question_images(mapped, (struct hl_images_options){ 0 });
	}
	HL_OWNED(hl_kallsyms) *read = NULL;
	if (fuzz_succeeds(hl_kallsyms_read(kallsyms_path, &read))) {
		question_kallsyms(read, kcore);
		question_images(read,
				(struct hl_images_options){ .kallsyms = kallsyms_path, .vmlinux = elf_path });
	}
}
