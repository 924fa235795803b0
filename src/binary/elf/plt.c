/* Stubs have no symbols. Counting them against the relocations fails, since each linker has its own
 * header size, stub size and order. So this reads the code: a stub jumps through one slot of the global
 * offset table, and the relocation of that slot says whose address goes there. */
#include "binary/elf/plt.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/text.h"
#include "binary/elf/symtab.h"

#define STUB_SUFFIX "@plt"

/* A place where a stub may start. */
struct candidate {
	struct hl_cursor code;
	uint64_t vaddr;
	uint64_t got; /* what i386's position-independent code keeps in %ebx */
};

static bool accept_bytes(struct hl_cursor *code, const char *bytes)
{
	size_t size = strlen(bytes);
	return code->left >= size && memcmp(code->at, bytes, size) == 0 && hl_read_bytes(code, size);
}

static uint64_t sign_extend(uint64_t value, unsigned bits)
{
	uint64_t sign = UINT64_C(1) << (bits - 1);
	return (value ^ sign) - sign;
}

/* Each decoder returns the address of the stub's slot, or 0 if no stub starts here. */

static uint64_t decode_x86_64(struct candidate stub)
{
	const uint8_t *start = stub.code.at;
	accept_bytes(&stub.code, "\xf3\x0f\x1e\xfa"); /* endbr64 */
	if (accept_bytes(&stub.code, "\x41\xbb"))     /* mold's mov $index, %r11d */
		hl_read_u32(&stub.code);
	accept_bytes(&stub.code, "\xf2"); /* bnd */
	/* jmp *slot(%rip), or a retpoline's mov slot(%rip), %r11 */
	if (!accept_bytes(&stub.code, "\xff\x25") && !accept_bytes(&stub.code, "\x4c\x8b\x1d"))
		return 0;
	uint64_t distance = sign_extend(hl_read_u32(&stub.code), 32);
	return stub.vaddr + (uint64_t)(stub.code.at - start) + distance;
}

static uint64_t decode_i386(struct candidate stub)
{
	accept_bytes(&stub.code, "\xf3\x0f\x1e\xfb"); /* endbr32 */
	if (accept_bytes(&stub.code, "\xb9"))	      /* mold's mov $index, %ecx */
		hl_read_u32(&stub.code);
	if (accept_bytes(&stub.code, "\xff\xa3")) /* jmp *slot(%ebx) */
		return (uint32_t)(stub.got + hl_read_u32(&stub.code));
	return accept_bytes(&stub.code, "\xff\x25") ? hl_read_u32(&stub.code) : 0; /* jmp *slot */
}

static uint64_t decode_aarch64(struct candidate stub)
{
	stub.code.big_endian = false;
	if (accept_bytes(&stub.code, "\x5f\x24\x03\xd5")) /* bti c */
		stub.vaddr += 4;
	uint32_t adrp = hl_read_u32(&stub.code), ldr = hl_read_u32(&stub.code);
	if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211) /* into x16, then x17 */
		return 0;
	uint64_t pages = sign_extend((adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), 21);
	return ((stub.vaddr >> 12) + pages) * 4096 + (ldr >> 10 & 0xfff) * 8;
}

static uint32_t arm_immediate(uint32_t instruction)
{
	uint32_t value = instruction & 0xff, rotation = (instruction >> 8 & 0xf) * 2;
	return value >> rotation | value << (-rotation & 31);
}

static uint64_t decode_arm(struct candidate stub)
{
	stub.code.big_endian = false;
	if (accept_bytes(&stub.code, "\x78\x47") && hl_read_u16(&stub.code)) /* Thumb's bx pc, and a filler */
		stub.vaddr += 4;
	uint32_t instruction = hl_read_u32(&stub.code);
	if (instruction >> 12 != 0xe28fc) /* add ip, pc, #n */
		return 0;
	uint32_t slot = (uint32_t)stub.vaddr + 8;
	do {
		slot += arm_immediate(instruction);
		instruction = hl_read_u32(&stub.code);
	} while (instruction >> 12 == 0xe28cc);					/* add ip, ip, #n */
	return instruction >> 12 == 0xe5bcf ? slot + (instruction & 0xfff) : 0; /* ldr pc, [ip, #n]! */
}

static uint64_t decode_s390x(struct candidate stub)
{
	if (!accept_bytes(&stub.code, "\xc0\x10")) /* larl %r1, slot */
		return 0;
	return stub.vaddr + 2 * sign_extend(hl_read_u32(&stub.code), 32);
}

static uint64_t decode_riscv(struct candidate stub)
{
	uint32_t auipc = hl_read_u32(&stub.code), load = hl_read_u32(&stub.code);
	if ((auipc & 0xfff) != 0xe17 || (load & 0xf8fff) != 0xe0e03) /* both into t3 */
		return 0;
	return stub.vaddr + sign_extend(auipc & 0xfffff000, 32) + sign_extend(load >> 20, 12);
}

/* PowerPC is absent because its linkers give the stubs symbols. */
static const struct decoder {
	uint16_t machine;
	uint8_t alignment;
	uint64_t (*decode)(struct candidate stub);
} decoders[] = {
	{ EM_X86_64, 8, decode_x86_64 }, { EM_386, 8, decode_i386 },	{ EM_AARCH64, 4, decode_aarch64 },
	{ EM_ARM, 4, decode_arm },	 { EM_S390, 16, decode_s390x }, { EM_RISCV, 16, decode_riscv },
};

struct collector {
	struct hl_elf *elf;
	const struct hl_symbols *functions;
	struct hl_arena *arena;
	struct hl_symbols *stubs;
	uint64_t got;
	HL_VEC(uint64_t) slots;	    /* of each stub */
	HL_MAP(const char *) names; /* of each slot */
};

static void collector_deinit(struct collector *collector)
{
	hl_vec_deinit(&collector->slots);
	hl_map_deinit(&collector->names);
}

static bool is_plt(const struct hl_elf_section_header *header)
{
	return header->flags & SHF_EXECINSTR &&
	       (hl_starts_with(header->name, ".plt") || hl_equal(header->name, ".iplt"));
}

struct hl_plt_span hl_plt_span(const struct hl_elf *elf)
{
	struct hl_plt_span span = { { UINT64_MAX } };
	hl_elf_foreach_header (header, elf) {
		if (is_plt(header)) {
			span.start.v = HL_MIN(span.start.v, header->vaddr.v);
			span.end.v = HL_MAX(span.end.v, header->vaddr.v + header->size);
		}
	}
	return span;
}

bool hl_plt_holds(const struct hl_elf *elf, struct hl_elf_vaddr vaddr)
{
	hl_elf_foreach_header (header, elf)
		if (vaddr.v - header->vaddr.v < header->size && is_plt(header))
			return true;
	return false;
}

/* Adds each stub as a label, which sorting then ends at the next stub. */
static struct hl_error *find_stubs(struct collector *collector, const struct decoder *decoder,
				   const struct hl_elf_section_header *header)
{
	struct hl_bytes code = hl_elf_section_bytes(collector->elf, header);
	bool big_endian = hl_elf_info(collector->elf)->big_endian;
	uint64_t previous = 0;
	for (size_t at = 0; at < code.size; at += decoder->alignment) {
		struct candidate candidate = { hl_cursor_over(code.data + at, code.size - at, big_endian),
					       header->vaddr.v + at, collector->got };
		uint64_t slot = decoder->decode(candidate);
		if (!slot || slot == previous) /* the same stub, seen again after its optional start */
			continue;
		previous = slot;
		struct hl_table_symbol stub = { candidate.vaddr, .size = (uint32_t)(code.size - at),
						.is_label = true };
		HL_TRY_ALLOC(hl_vec_push(&collector->stubs->all, stub) &&
			     hl_vec_push(&collector->slots, slot) && hl_map_insert(&collector->names, slot));
	}
	return NULL;
}

static const char *name_stub(struct collector *collector, const char *target, size_t size)
{
	char *name = hl_arena_alloc(collector->arena, size + sizeof STUB_SUFFIX);
	if (name)
		memcpy(mempcpy(name, target, size), STUB_SUFFIX, sizeof STUB_SUFFIX);
	return name;
}

/* A relocation with no symbol gives the address of an ifunc's resolver. */
static const char *name_ifunc_slot(struct collector *collector, const struct hl_elf_relocation *relocation)
{
	const struct hl_elf_info *info = hl_elf_info(collector->elf);
	struct hl_bytes bytes = hl_elf_bytes_at(collector->elf, (struct hl_elf_vaddr){ relocation->place });
	struct hl_cursor slot = hl_cursor_over(bytes.data, bytes.size, info->big_endian);
	uint64_t resolver =
		relocation->has_addend ? relocation->addend : hl_read_word(&slot, info->word_size);
	uint64_t thumb_bit = info->machine == EM_ARM;
	const char *name = hl_symbols_ifunc_at(collector->functions, resolver & ~thumb_bit);
	if (!name)
		return hl_arena_printf(collector->arena, "*ABS*+0x%" PRIx64 STUB_SUFFIX, resolver);
	return name_stub(collector, name, strcspn(name, "@"));
}

static struct hl_error *name_slots(struct collector *collector, const struct hl_elf_section_header *header)
{
	struct hl_elf *elf = collector->elf;
	struct hl_cursor relocations = hl_relocations_in(elf, header);
	if (!relocations.left)
		return NULL;
	struct hl_symtab table = hl_symtab_in(elf, hl_elf_header_at(elf, header->link));
	for (struct hl_elf_relocation relocation;
	     hl_relocations_next(elf, header, &relocations, &relocation);) {
		const char **name = hl_map_find(&collector->names, relocation.place);
		if (!name || *name)
			continue;
		if (!relocation.symbol) {
			HL_TRY_ALLOC(*name = name_ifunc_slot(collector, &relocation));
		} else if (relocation.symbol < table.count) {
			const char *target = hl_symtab_at(&table, relocation.symbol).name ?: "";
			HL_TRY_ALLOC(*name = name_stub(collector, target, strlen(target)));
		}
	}
	return NULL;
}

static struct hl_error *collect(struct hl_elf *elf, const struct hl_symbols *functions, const char *got_name,
				struct hl_arena *arena, struct hl_symbols *stubs)
{
	const struct hl_elf_section_header *got = hl_elf_header_named(elf, got_name);
	HL_CLEANUP(collector_deinit)
	struct collector collector = { elf, functions, arena, stubs, got ? got->vaddr.v : 0 };
	for (const struct decoder *decoder = decoders; decoder < decoders + HL_COUNT_OF(decoders); decoder++)
		hl_elf_foreach_header (header, elf)
			if (decoder->machine == hl_elf_info(elf)->machine && is_plt(header))
				HL_TRY(find_stubs(&collector, decoder, header));
	hl_elf_foreach_header (header, elf)
		if (header->flags & SHF_ALLOC)
			HL_TRY(name_slots(&collector, header));

	size_t named = 0;
	for (size_t i = 0; i < stubs->all.count; i++) {
		struct hl_table_symbol stub = stubs->all.items[i];
		stub.name = *hl_map_find(&collector.names, collector.slots.items[i]);
		if (stub.name)
			stubs->all.items[named++] = stub;
	}
	stubs->all.count = named;
	return hl_symbols_sort(stubs);
}

struct hl_error *hl_plt_collect(struct hl_elf *elf, const struct hl_symbols *functions,
				struct hl_arena *arena, struct hl_symbols *stubs)
{
	HL_TRY(collect(elf, functions, ".got.plt", arena, stubs));
	if (hl_elf_info(elf)->machine != EM_386)
		return NULL;
	/* Linkers disagree on where %ebx points. Only the right guess makes every stub meet a relocation. */
	HL_CLEANUP(hl_symbols_deinit) struct hl_symbols other = { 0 };
	HL_TRY(collect(elf, functions, ".got", arena, &other));
	if (other.all.count > stubs->all.count) {
		hl_symbols_deinit(stubs);
		*stubs = other;
		other = (struct hl_symbols){ 0 };
	}
	return NULL;
}
