#include <inttypes.h>

#include "api/frame.h"
#include "api/stack.h"
#include "base/text.h"
#include "process/catalog.h"
#include "unwind/unwind.h"

enum { MAX_REGISTERS = 64 };

struct hotline_unwinder {
	struct hl_context context;
	const struct hl_arch *arch;
	bool big_endian;
	struct hl_space *space;
	struct hl_unwinder *walker;
	struct hl_lent_stack stack;
};

void hotline_unwinder_close(struct hotline_unwinder *unwinder)
{
	if (!unwinder)
		return;
	hl_unwinder_destroy(unwinder->walker);
	hl_space_release(unwinder->space);
	hl_context_deinit(&unwinder->context);
	hl_vec_deinit(&unwinder->stack.frames);
	free(unwinder);
}
HL_DEFINE_HANDLE(hotline_unwinder)

/* uname calls the big-endian ARMs "aarch64_be" and "armv7b". */
static bool is_big_endian(const char *cpu)
{
	return hl_equal(cpu, "s390x") || hl_equal(cpu, "ppc64") || hl_ends_with(cpu, "_be") ||
	       hl_ends_with(cpu, "b");
}

static struct hl_error *open_unwinder(const char *cpu, const struct hotline_options *options,
				      struct hotline_unwinder **unwinder)
{
	HL_REQUIRE_RESULT(unwinder);
	HL_REQUIRE(cpu);
	HL_OWNED(hotline_unwinder) *opened = calloc(1, sizeof *opened);
	HL_TRY_ALLOC(opened);
	opened->arch = hl_arch_by_name(cpu);
	if (!opened->arch)
		return hl_error_new(HL_UNSUPPORTED, "stacks of the CPU '%s' cannot be unwound", cpu);
	opened->big_endian = is_big_endian(cpu);
	HL_TRY(hl_context_init(&opened->context, options));
	HL_TRY(hl_unwinder_create(&opened->walker));
	*unwinder = HL_TAKE(opened);
	return NULL;
}

struct hotline_error *hotline_unwinder_open(const char *cpu, const struct hotline_options *options,
					    struct hotline_unwinder **unwinder)
{
	return hl_publish(open_unwinder(cpu, options, unwinder));
}

static struct hl_error *check_range(uint64_t start, uint64_t length)
{
	if (!length || length > UINT64_MAX - start)
		return hl_error_new(HL_USAGE,
				    "%" PRIu64 " bytes at %#" PRIx64 " are not a range of addresses", length,
				    start);
	return NULL;
}

static struct hl_error *find_image(struct hotline_unwinder *unwinder, const struct hotline_mapping *mapping,
				   struct hl_image **out)
{
	bool names_file = mapping->path || mapping->build_id;
	if (!mapping->contents != !mapping->contents_size || mapping->contents_size > SIZE_MAX / 2)
		return hl_error_new(HL_USAGE, "a mapping's contents and contents_size do not agree");
	if (names_file && mapping->contents)
		return hl_error_new(HL_USAGE, "a mapping has either a file or contents, not both");
	if (names_file)
		return hl_context_image(&unwinder->context, mapping->path, mapping->build_id, out);
	struct hl_image_spec spec = { .kind = HL_IMAGE_ANONYMOUS, .pid = (uint32_t)mapping->pid };
	if (mapping->contents)
		spec = (struct hl_image_spec){ .kind = HL_IMAGE_VDSO,
					       .path = HL_VDSO_NAME,
					       .contents = { mapping->contents,
							     (size_t)mapping->contents_size } };
	return hl_images_get(unwinder->context.images, &spec, out);
}

static struct hl_error *map(struct hotline_unwinder *unwinder, const struct hotline_mapping *mapping)
{
	HL_REQUIRE(unwinder);
	struct hotline_mapping given;
	HL_TRY(HL_COPY_SIZED(mapping, pid, &given));
	HL_TRY(check_range(given.start, given.length));
	struct hl_image *image = NULL;
	HL_TRY(find_image(unwinder, &given, &image));
	const struct hl_image_info *info = hl_image_info(image);
	struct hl_mapping added = {
		.record = { .start = given.start,
			    .size = given.length,
			    .page_offset = info->kind == HL_IMAGE_ANONYMOUS ? given.start : given.offset,
			    .path = info->path,
			    .is_executable = true },
		.kind = info->kind,
		.image = image,
	};
	bool replaced;
	return hl_space_map(&unwinder->space, &added, &replaced);
}

struct hotline_error *hotline_unwinder_map(struct hotline_unwinder *unwinder,
					   const struct hotline_mapping *mapping)
{
	return hl_publish(map(unwinder, mapping));
}

static struct hl_error *unmap(struct hotline_unwinder *unwinder, uint64_t start, uint64_t length)
{
	HL_REQUIRE(unwinder);
	HL_TRY(check_range(start, length));
	return hl_space_unmap(&unwinder->space, (struct hl_addr){ start }, length);
}

struct hotline_error *hotline_unwinder_unmap(struct hotline_unwinder *unwinder, uint64_t start,
					     uint64_t length)
{
	return hl_publish(unmap(unwinder, start, length));
}

static struct hl_code_place locate(void *unwinder, struct hl_addr address)
{
	const struct hl_mapping *mapping =
		hl_space_find(((struct hotline_unwinder *)unwinder)->space, address);
	return mapping ? (struct hl_code_place){ mapping->image, hl_mapping_offset(mapping, address) }
		       : (struct hl_code_place){ NULL, { address.v } };
}

/* Lays the registers out as a sample has them, in `values`. */
static struct hl_error *pack_registers(const struct hl_arch *arch, const struct hotline_snapshot *snapshot,
				       uint64_t values[MAX_REGISTERS], struct hl_sample_regs *out)
{
	HL_REQUIRE(snapshot->registers);
	uint64_t mask = snapshot->register_mask;
	if (!(mask >> arch->pc.perf & 1) || !(mask >> arch->sp.perf & 1))
		return hl_error_new(
			HL_USAGE,
			"unwinding %s needs register %u, the program counter, and %u, the stack pointer",
			arch->name, arch->pc.perf, arch->sp.perf);
	*out = (struct hl_sample_regs){ arch->word_size == 8 ? PERF_SAMPLE_REGS_ABI_64
							     : PERF_SAMPLE_REGS_ABI_32,
					mask, values };
	for (; mask; mask &= mask - 1)
		*values++ = snapshot->registers[__builtin_ctzll(mask)];
	return NULL;
}

static struct hl_error *publish_chain(struct hotline_unwinder *unwinder, struct hl_chain chain)
{
	unwinder->stack.frames.count = 0;
	for (uint32_t i = 1; i < chain.count; i++) {
		if (hl_is_context_marker(chain.words[i]))
			continue;
		/* A call can be the last instruction of its mapping. */
		bool is_return = !hl_is_context_marker(chain.words[i - 1]);
		struct hl_code_place place = locate(unwinder, (struct hl_addr){ chain.words[i] - is_return });
		struct hl_frame frame = { .offset = { place.offset.v + is_return },
					  .image = place.image,
					  .cpu_mode = PERF_RECORD_MISC_USER,
					  .is_return = is_return };
		const struct hotline_frame *published = NULL;
		HL_TRY(hl_publish_new_frame(&unwinder->context, &frame, &published));
		HL_TRY_ALLOC(hl_vec_push(&unwinder->stack.frames, published));
	}
	return NULL;
}

static struct hl_error *unwind(struct hotline_unwinder *unwinder, const struct hotline_snapshot *snapshot,
			       const struct hotline_stack **stack)
{
	HL_REQUIRE_RESULT(stack);
	HL_REQUIRE(unwinder);
	struct hotline_snapshot given;
	HL_TRY(HL_COPY_SIZED(snapshot, register_mask, &given));
	if (given.stack_size)
		HL_REQUIRE(snapshot->stack);
	struct hl_unwind_input input = { .arch = unwinder->arch,
					 .big_endian = unwinder->big_endian,
					 .stack = { given.stack, given.stack_size },
					 .locate = locate,
					 .context = unwinder };
	uint64_t values[MAX_REGISTERS];
	HL_TRY(pack_registers(unwinder->arch, &given, values, &input.regs));
	struct hl_unwound unwound;
	hl_unwind(unwinder->walker, &input, &unwound);
	HL_TRY(publish_chain(unwinder, unwound.chain));
	*stack = hl_lend_stack(&unwinder->stack, unwound.end);
	return NULL;
}

struct hotline_error *hotline_unwind(struct hotline_unwinder *unwinder,
				     const struct hotline_snapshot *snapshot,
				     const struct hotline_stack **stack)
{
	return hl_publish(unwind(unwinder, snapshot, stack));
}
