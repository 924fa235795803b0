/* .eh_frame, .debug_frame and .ARM.exidx, and unwinding with them. The file's .comment section is the recipe
 * for the registers and the stack, a byte for each word. */
#include "unwind/unwind.h"

#include "binaries.h"
#include "binary/cfi/tables.h"

FUZZ_MUTATE_SECTIONS("@(.eh_frame*|.?(z)debug_frame|.ARM.ex*|.comment|.text)")

enum { STACK_START = 0x70000000, STACK_WORDS = 160, REGISTERS = 64, KINDS_OF_WORD = 4 };

struct thread {
	struct hl_image *image;
	const struct hl_arch *arch;
	struct fuzz_addresses code;
	struct hl_bytes recipe;
};

static uint64_t make_word(const struct thread *thread, size_t index)
{
	size_t byte = thread->recipe.size ? thread->recipe.data[index % thread->recipe.size] : index;
	size_t number = byte / KINDS_OF_WORD;
	switch (byte % KINDS_OF_WORD) {
	case 0:
		return -(uint64_t)number;
	case 1:
		return STACK_START + (index + number) * thread->arch->word_size;
	default:
		return thread->code.items[(index + number) % thread->code.count].v;
	}
}

static struct hl_code_place locate(void *image, struct hl_addr address)
{
	struct hl_code_place place = { 0 };
	if (hl_image_offset(image, (struct hl_elf_vaddr){ address.v }, &place.offset))
		place.image = image;
	return place;
}

static void unwind_from_everywhere(const struct thread *thread, bool big_endian)
{
	const size_t word_size = thread->arch->word_size, size = STACK_WORDS * word_size;
	HL_AUTO_FREE uint8_t *stack = malloc(size);
	HL_OWNED(hl_unwinder) *unwinder = NULL;
	FUZZ_CHECK(stack && fuzz_succeeds(hl_unwinder_create(&unwinder)));
	for (size_t i = 0; i < size; i++)
		stack[i] = (uint8_t)(make_word(thread, i / word_size) >>
				     8 * (big_endian ? word_size - 1 - i % word_size : i % word_size));
	uint64_t registers[REGISTERS];
	for (size_t i = 0; i < REGISTERS; i++)
		registers[i] = make_word(thread, i);
	registers[thread->arch->sp.perf] = STACK_START;

	struct hl_unwind_input input = {
		.arch = thread->arch,
		.big_endian = big_endian,
		.regs = { word_size == 8 ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32, UINT64_MAX,
			  registers },
		.locate = locate,
		.context = thread->image,
	};
	for (size_t i = 0; i < thread->code.count; i++) {
		registers[thread->arch->pc.perf] = thread->code.items[i].v;
		/* Every other sample holds only the top of the stack, and has the rest from a second copy. */
		input.stack = (struct hl_bytes){ stack, i % 2 ? size : size / 8 };
		input.beyond = (struct hl_stack_copy){ { STACK_START }, { stack, i % 2 ? 0 : size } };
		struct hl_unwound unwound;
		hl_unwind(unwinder, &input, &unwound);
		fuzz_read_bytes((struct hl_bytes){ (const uint8_t *)unwound.chain.words,
						   unwound.chain.count * sizeof *unwound.chain.words });
		struct hl_addr caller;
		hl_unwind_skipped_caller(unwinder, &input, (struct hl_addr){ thread->code.items[i].v },
					 &caller);
	}
}

void fuzz_one(struct hl_bytes input)
{
	if (!input.size)
		return;
	HL_OWNED(hl_images) *images = fuzz_images((struct hl_images_options){ 0 });
	struct hl_image *image =
		fuzz_image(images, (struct hl_image_spec){ HL_IMAGE_VDSO, "[vdso]", .contents = input });
	struct hl_elf *elf = hl_image_elf(image);
	if (!elf)
		return;
	const struct hl_elf_info *info = hl_elf_info(elf);
	struct thread thread = {
		.image = image,
		.arch = hl_arch_by_elf_machine(info->machine, info->word_size),
		.code = fuzz_code_addresses(elf),
		.recipe = hl_elf_section_bytes(elf, hl_elf_header_named(elf, ".comment")),
	};
	struct hl_unwind_tables *tables = hl_image_unwind_tables(image);
	for (size_t i = 0; tables && i < thread.code.count; i++) {
		struct hl_unwind_entry entry;
		hl_unwind_tables_entry(tables, thread.code.items[i], &entry);
	}
	if (thread.arch)
		unwind_from_everywhere(&thread, info->big_endian);
}
