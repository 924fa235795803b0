#include "annotate/instructions.h"

#include <inttypes.h>

#include "annotate/private.h"

enum { MNEMONIC_WIDTH = 6, MAX_FUNCTION_SIZE = 16 << 20 };

/* What an instruction refers to. Its text is written once all the labels are known. */
struct reference {
	bool is_data;
	uint64_t address;
	const char *unlinked; /* the name of what lies in another file, or NULL */
};

struct decoding {
	struct hl_annotator *annotator;
	struct hl_listing *listing;
	struct hl_image *image;
	const struct hl_hints *hints;
	HL_VEC(struct reference) references; /* by instruction */
	struct hl_out text;
};

static void decoding_deinit(struct decoding *decoding)
{
	hl_vec_deinit(&decoding->references);
	hl_out_deinit(&decoding->text);
}

static struct hl_error *create_disassembler(const struct decoding *decoding, struct hl_disassembler **out)
{
	const struct hl_annotate_options *options = &decoding->annotator->options;
	struct hl_disassembler_spec spec = { .intel_syntax = options->intel_syntax };
	const struct hl_elf *elf = hl_image_elf(decoding->image);
	const struct hl_arch *arch = options->arch ?: hl_arch_host();
	if (elf) {
		spec.machine = hl_elf_info(elf)->machine;
		spec.big_endian = hl_elf_info(elf)->big_endian;
	} else if (arch) {
		spec.machine = arch->elf_machine;
	}
	return hl_disassembler_create(spec, out);
}

static struct hl_error *load_hints(struct decoding *decoding)
{
	struct hl_binary *binary = hl_annotator_binary(decoding->annotator, decoding->image);
	HL_TRY_ALLOC(binary);
	struct hl_elf *elf = hl_image_elf(decoding->image);
	if (elf && !binary->has_hints)
		HL_TRY(hl_hints_read(elf, &binary->hints));
	binary->has_hints = true;
	decoding->hints = &binary->hints;
	return NULL;
}

static struct hl_error *explain_missing_code(struct hl_image *image)
{
	const struct hl_image_info *info = hl_image_info(image);
	switch (info->kind) {
	case HL_IMAGE_KERNEL:
	case HL_IMAGE_MODULE:
	case HL_IMAGE_KSYMBOL:
		return hl_error_new(HL_NOT_FOUND,
				    "the code of %s is not at hand: give --vmlinux, or record with --kcore",
				    info->short_name);
	case HL_IMAGE_ANONYMOUS:
		return hl_error_new(HL_NOT_FOUND,
				    "a perf map holds no code: have the runtime write a jitdump");
	default:
		return hl_error_new(HL_NOT_FOUND, "the code of %s is not at hand", info->path);
	}
}

/* The code is copied, since the image lends it only until the next call. */
static struct hl_error *fetch_code(const struct decoding *decoding, struct hl_bytes *out)
{
	struct hl_listing *listing = decoding->listing;
	const struct hl_symbol *symbol = &listing->subject.symbol;
	if (symbol->size > MAX_FUNCTION_SIZE)
		return hl_error_new(HL_LIMIT, "it is past the limit of %d MiB for a function",
				    MAX_FUNCTION_SIZE >> 20);
	struct hl_bytes code = hl_image_code(decoding->image, symbol->start, symbol->size);
	if (!code.size)
		return explain_missing_code(decoding->image);
	*out = (struct hl_bytes){ hl_arena_copy(&listing->arena, code.data, code.size), code.size };
	HL_TRY_ALLOC(out->data);
	if (!hl_image_vaddr(decoding->image, symbol->start, &listing->start))
		listing->start.v = symbol->start.v;
	return NULL;
}

/* In a module, the bytes of an address are a hole that the kernel fills. A relative one decodes as if its
 * symbol lay at the hole, which gives the distance to add. */
static struct reference find_reference(const struct decoding *decoding, const struct hl_decoded *decoded,
				       uint64_t address)
{
	struct reference reference = { decoded->refers == HL_REFERS_TO_DATA, decoded->reference };
	const struct hl_patch *patch = decoding->hints->patches_code
					       ? hl_hints_patch(decoding->hints, address, decoded->size)
					       : NULL;
	if (!patch)
		return reference;
	bool is_relative =
		decoded->refers == HL_REFERS_TO_CODE || decoded->reference - address <= decoded->size;
	reference.is_data = decoded->refers != HL_REFERS_TO_CODE;
	reference.address = patch->value + (is_relative ? decoded->reference - patch->place : 0);
	reference.unlinked = patch->is_defined ? NULL : patch->name;
	return reference;
}

static bool is_wanted(const struct decoding *decoding, struct hl_elf_vaddr address)
{
	const struct hl_listing *listing = decoding->listing;
	if (!listing->subject.inlined)
		return true;
	struct hl_source_frames frames =
		hl_image_source_frames(decoding->image, hl_listing_offset(listing, address));
	return hl_subject_depth(decoding->annotator, &listing->subject, frames) != SIZE_MAX;
}

static struct hl_error *add_instruction(struct decoding *decoding, const struct hl_decoded *decoded,
					const uint8_t *bytes, struct hl_elf_vaddr address)
{
	struct hl_listing *listing = decoding->listing;
	struct reference reference = find_reference(decoding, decoded, address.v);
	struct hl_instruction instruction = {
		.address = address,
		.bytes = { bytes, decoded->size },
		.text = hl_arena_strdup(&listing->arena, decoded->text),
		.flow = decoded->flow,
	};
	if (decoded->refers == HL_REFERS_TO_CODE && reference.unlinked)
		instruction.target.kind = HL_DESTINATION_UNLINKED;
	else if (decoded->refers == HL_REFERS_TO_CODE)
		instruction.target =
			(struct hl_branch_destination){ HL_DESTINATION_OUTSIDE, { reference.address } };
	HL_TRY_ALLOC(instruction.text && hl_vec_push(&listing->instructions, instruction) &&
		     hl_vec_push(&decoding->references, reference));
	return NULL;
}

static struct hl_error *decode_all(struct decoding *decoding, struct hl_bytes code)
{
	HL_OWNED(hl_disassembler) *disassembler = NULL;
	HL_TRY(create_disassembler(decoding, &disassembler));
	struct hl_decoded decoded;
	for (size_t at = 0; at < code.size; at += decoded.size) {
		struct hl_elf_vaddr address = { decoding->listing->start.v + at };
		struct hl_bytes rest = { code.data + at, code.size - at };
		hl_disassemble(disassembler, rest, address.v, hl_hints_code_kind(decoding->hints, address.v),
			       &decoded);
		if (is_wanted(decoding, address))
			HL_TRY(add_instruction(decoding, &decoded, rest.data, address));
	}
	return NULL;
}

/* A jump into the middle of an instruction gets no label: it shows the address, like one that leaves. */
static void place_labels(struct hl_listing *listing)
{
	hl_vec_foreach (jump, &listing->instructions) {
		if (jump->flow != HL_FLOW_JUMP || jump->target.kind != HL_DESTINATION_OUTSIDE)
			continue;
		uint32_t index = hl_listing_find(listing, jump->target.address);
		if (index == HL_NO_ID ||
		    listing->instructions.items[index].address.v != jump->target.address.v)
			continue;
		jump->target.kind = HL_DESTINATION_INSIDE;
		jump->target.instruction = index;
		listing->instructions.items[index].label = 1;
	}
	uint32_t count = 0;
	hl_vec_foreach (instruction, &listing->instructions)
		if (instruction->label)
			instruction->label = ++count;
}

static struct hl_error *write_name(struct decoding *decoding, const char *linked, uint64_t distance)
{
	const char *shown = hl_annotator_show(decoding->annotator, linked);
	HL_TRY_ALLOC(shown);
	hl_out_printf(&decoding->text, distance ? " <%s+0x%" PRIx64 ">" : " <%s>", shown, distance);
	return NULL;
}

static struct hl_error *write_function_at(struct decoding *decoding, struct hl_elf_vaddr address,
					  struct hl_subject *function)
{
	struct hl_file_off offset;
	if (hl_image_offset(decoding->image, address, &offset))
		HL_TRY(hl_subject_at(decoding->annotator, decoding->image, offset, function));
	if (!function->image || !function->symbol.name)
		return NULL;
	return write_name(decoding, function->symbol.name, offset.v - function->symbol.start.v);
}

static struct hl_error *write_data_reference(struct decoding *decoding, const struct reference *reference)
{
	hl_out_str(&decoding->text, "  #");
	if (reference->unlinked)
		return write_name(decoding, reference->unlinked, 0);
	struct hl_elf_vaddr address = { reference->address };
	hl_out_printf(&decoding->text, " %" PRIx64, address.v);
	struct hl_data_symbol variable;
	if (hl_image_data_symbol(decoding->image, address, &variable))
		return write_name(decoding, variable.name, address.v - variable.start.v);
	const struct hl_patch *slot =
		decoding->hints->patches_code ? NULL : hl_hints_patch(decoding->hints, address.v, 1);
	if (!slot || !slot->name)
		return write_function_at(decoding, address, &(struct hl_subject){ 0 });
	const char *shown = hl_annotator_show(decoding->annotator, slot->name);
	HL_TRY_ALLOC(shown);
	hl_out_printf(&decoding->text, " <%s@got>", shown);
	return NULL;
}

static struct hl_error *write_text(struct decoding *decoding, struct hl_instruction *instruction,
				   const struct reference *reference)
{
	struct hl_out *text = &decoding->text;
	struct hl_branch_destination *target = &instruction->target;
	size_t first_word = strcspn(instruction->text, " ");
	text->size = 0;
	hl_out_bytes(text, instruction->text, first_word);
	if (instruction->text[first_word] || target->kind != HL_DESTINATION_NONE)
		hl_out_repeat(text, ' ', MNEMONIC_WIDTH - (long)first_word);
	hl_out_str(text, instruction->text + first_word);

	if (target->kind == HL_DESTINATION_INSIDE) {
		hl_out_printf(text, " .L%" PRIu32,
			      decoding->listing->instructions.items[target->instruction].label);
	} else if (target->kind == HL_DESTINATION_OUTSIDE) {
		hl_out_printf(text, " %" PRIx64, target->address.v);
		HL_TRY(write_function_at(decoding, target->address, &target->function));
	} else if (target->kind == HL_DESTINATION_UNLINKED) {
		HL_TRY(write_name(decoding, reference->unlinked, 0));
	} else if (reference->is_data) {
		HL_TRY(write_data_reference(decoding, reference));
	}
	HL_TRY_ALLOC(!text->os_error &&
		     (instruction->text = hl_arena_copy(&decoding->listing->arena, text->data, text->size)));
	return NULL;
}

struct hl_error *hl_listing_decode(struct hl_annotator *annotator, struct hl_listing *listing)
{
	HL_CLEANUP(decoding_deinit) struct decoding decoding = { annotator, listing, listing->subject.image };
	struct hl_bytes code = { 0 };
	HL_TRY(fetch_code(&decoding, &code));
	HL_TRY(load_hints(&decoding));
	HL_TRY(decode_all(&decoding, code));
	place_labels(listing);
	for (size_t i = 0; i < decoding.references.count; i++)
		HL_TRY(write_text(&decoding, &listing->instructions.items[i], &decoding.references.items[i]));
	return NULL;
}
