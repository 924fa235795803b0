#include "binary/elf/symtab.h"

#include <elf.h>

#include "base/text.h"

static size_t entry_size(const struct hl_elf *elf)
{
	return hl_elf_info(elf)->word_size == 4 ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
}

static struct hl_cursor cursor_over(const struct hl_elf *elf, struct hl_bytes bytes)
{
	return hl_cursor_over(bytes.data, bytes.size, hl_elf_info(elf)->big_endian);
}

static struct hl_symtab make_table(const struct hl_elf *elf, struct hl_bytes entries, struct hl_bytes strings)
{
	while (strings.size && strings.data[strings.size - 1])
		strings.size--;
	return (struct hl_symtab){ elf, entries, strings, strings.size ? entries.size / entry_size(elf) : 0 };
}

struct hl_symtab hl_symtab_in(struct hl_elf *elf, const struct hl_elf_section_header *header)
{
	return make_table(elf, hl_elf_section_bytes(elf, header),
			  hl_elf_section_bytes(elf, header ? hl_elf_header_at(elf, header->link) : NULL));
}

/* What the dynamic section's entry `wanted` points to. */
static struct hl_bytes dynamic_bytes(const struct hl_elf *elf, uint64_t wanted)
{
	struct hl_elf_section dynamic = { 0 };
	hl_elf_segment(elf, PT_DYNAMIC, &dynamic);
	for (struct hl_cursor entries = cursor_over(elf, dynamic.bytes); entries.left;) {
		uint64_t tag = hl_read_word(&entries, hl_elf_info(elf)->word_size);
		uint64_t value = hl_read_word(&entries, hl_elf_info(elf)->word_size);
		if (tag == wanted)
			return hl_elf_bytes_at(elf, (struct hl_elf_vaddr){ value });
	}
	return (struct hl_bytes){ 0 };
}

/* Nothing states the number of dynamic symbols, but the hash table reaches the last of them. */
static uint64_t count_dynamic_symbols(const struct hl_elf *elf)
{
	struct hl_cursor hash = cursor_over(elf, dynamic_bytes(elf, DT_GNU_HASH));
	if (!hash.left) {
		hash = cursor_over(elf, dynamic_bytes(elf, DT_HASH));
		hl_read_u32(&hash); /* the number of buckets */
		return hl_read_u32(&hash);
	}
	uint32_t buckets = hl_read_u32(&hash);
	uint32_t first_hashed = hl_read_u32(&hash);
	uint32_t bloom_words = hl_read_u32(&hash);
	hl_read_u32(&hash); /* the Bloom filter's shift */
	hl_read_array(&hash, bloom_words, hl_elf_info(elf)->word_size);
	uint64_t last = first_hashed;
	for (; buckets && hash.left; buckets--) {
		uint32_t chain = hl_read_u32(&hash);
		last = HL_MAX(last, chain);
	}
	hl_read_array(&hash, last - first_hashed, sizeof(uint32_t));
	while (hash.left && !(hl_read_u32(&hash) & 1))
		last++;
	return hash.overrun ? 0 : last + 1;
}

struct hl_symtab hl_symtab_of_type(struct hl_elf *elf, uint32_t type)
{
	hl_elf_foreach_header (header, elf)
		if (header->type == type)
			return hl_symtab_in(elf, header);
	if (type != SHT_DYNSYM || hl_elf_header_at(elf, 1))
		return (struct hl_symtab){ elf };

	/* With no section headers, go the loader's way. */
	struct hl_symtab table =
		make_table(elf, dynamic_bytes(elf, DT_SYMTAB), dynamic_bytes(elf, DT_STRTAB));
	uint64_t count = count_dynamic_symbols(elf);
	table.count = (size_t)HL_MIN(count, table.count);
	return table;
}

HL_ALWAYS_INLINE struct hl_elf_symbol decode(const struct hl_symtab *table, const struct hl_elf_info *info,
					     size_t index)
{
	const bool big = info->big_endian;
	struct hl_elf_symbol symbol = { 0 };
	const uint8_t *at;
	uint8_t kind;
	if (info->word_size == 4) {
		at = table->entries.data + index * sizeof(Elf32_Sym);
		symbol.value = hl_load_u32(at + offsetof(Elf32_Sym, st_value), big);
		symbol.size = hl_load_u32(at + offsetof(Elf32_Sym, st_size), big);
		symbol.section = hl_load_u16(at + offsetof(Elf32_Sym, st_shndx), big);
		kind = at[offsetof(Elf32_Sym, st_info)];
	} else {
		at = table->entries.data + index * sizeof(Elf64_Sym);
		symbol.value = hl_load_u64(at + offsetof(Elf64_Sym, st_value), big);
		symbol.size = hl_load_u64(at + offsetof(Elf64_Sym, st_size), big);
		symbol.section = hl_load_u16(at + offsetof(Elf64_Sym, st_shndx), big);
		kind = at[offsetof(Elf64_Sym, st_info)];
	}
	uint32_t name = hl_load_u32(at, big);
	symbol.name = name && name < table->strings.size ? (const char *)table->strings.data + name : NULL;
	symbol.type = ELF64_ST_TYPE(kind);
	symbol.binding = ELF64_ST_BIND(kind);
	if (info->machine == EM_ARM && (symbol.type == STT_FUNC || symbol.type == STT_GNU_IFUNC))
		symbol.is_thumb = symbol.value & 1;
	symbol.value -= symbol.is_thumb;
	if (info->type == ET_REL) {
		const struct hl_elf_section_header *header = hl_elf_header_at(table->elf, symbol.section);
		symbol.value += header ? header->vaddr.v : 0;
	}
	return symbol;
}

struct hl_elf_symbol hl_symtab_at(const struct hl_symtab *table, size_t index)
{
	return decode(table, hl_elf_info(table->elf), index);
}

/* The room for a symbol without a size: the rest of its section, if that is code. "$x" and the like only
 * tell a disassembler what follows, and ".L1" is the assembler's own. */
static uint64_t label_room(const struct hl_elf *elf, const struct hl_elf_symbol *symbol)
{
	const struct hl_elf_section_header *section = hl_elf_header_at(elf, symbol->section);
	if (!section || !(section->flags & SHF_EXECINSTR) || symbol->name[0] == '$' ||
	    hl_starts_with(symbol->name, ".L"))
		return 0;
	uint64_t before = symbol->value - section->vaddr.v;
	return before < section->size ? section->size - before : 0;
}

/* 0 for a symbol that is not of the wanted class. */
static uint64_t size_as(enum hl_symbol_class wanted, const struct hl_elf *elf,
			const struct hl_elf_symbol *symbol)
{
	if (wanted == HL_VARIABLES)
		return symbol->type == STT_OBJECT ? symbol->size : 0;
	if (symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC)
		return symbol->size ?: label_room(elf, symbol);
	uint64_t room = symbol->type == STT_NOTYPE ? label_room(elf, symbol) : 0;
	return symbol->size ? HL_MIN(symbol->size, room) : room;
}

static enum hl_binding binding_of(const struct hl_elf_symbol *symbol)
{
	if (symbol->binding == STB_LOCAL)
		return HL_BIND_LOCAL;
	return symbol->binding == STB_WEAK ? HL_BIND_WEAK : HL_BIND_GLOBAL;
}

struct hl_error *hl_symtab_collect(const struct hl_symtab *table, enum hl_symbol_class wanted,
				   struct hl_symbols *symbols)
{
	const struct hl_elf_info info = *hl_elf_info(table->elf);
	HL_TRY(hl_symbols_reserve(symbols, table->count));
	for (size_t i = 0; i < table->count; i++) {
		struct hl_elf_symbol symbol = decode(table, &info, i);
		if (!symbol.name || symbol.section == SHN_UNDEF || symbol.section == SHN_ABS)
			continue;
		uint64_t size = size_as(wanted, table->elf, &symbol);
		if (size)
			symbols->all.items[symbols->all.count++] = (struct hl_table_symbol){
				.start = symbol.value,
				.name = symbol.name,
				.size = (uint32_t)HL_MIN(size, UINT32_MAX),
				.binding = binding_of(&symbol),
				.is_label = !symbol.size,
				.is_ifunc = symbol.type == STT_GNU_IFUNC,
			};
	}
	return NULL;
}

struct hl_cursor hl_relocations_in(struct hl_elf *elf, const struct hl_elf_section_header *header)
{
	bool has_any = header->type == SHT_RELA || header->type == SHT_REL;
	return cursor_over(elf, hl_elf_section_bytes(elf, has_any ? header : NULL));
}

bool hl_relocations_next(const struct hl_elf *elf, const struct hl_elf_section_header *header,
			 struct hl_cursor *relocations, struct hl_elf_relocation *out)
{
	size_t word_size = hl_elf_info(elf)->word_size;
	out->place = hl_read_word(relocations, word_size);
	uint64_t info = hl_read_word(relocations, word_size);
	out->symbol = (uint32_t)(word_size == 4 ? ELF32_R_SYM(info) : ELF64_R_SYM(info));
	out->type = (uint32_t)(word_size == 4 ? ELF32_R_TYPE(info) : ELF64_R_TYPE(info));
	out->has_addend = header->type == SHT_RELA;
	out->addend = out->has_addend ? hl_read_word(relocations, word_size) : 0;
	return !relocations->overrun;
}
