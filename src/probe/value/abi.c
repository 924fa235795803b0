#include "probe/value/abi.h"

#include "base/text.h"
#include "binary/elf/symtab.h"
#include "probe/dies.h"
#include "probe/value/types.h"

enum { SLOT_SIZE = 8 };

/* How integers and pointers are passed. */
struct convention {
	uint16_t machine;
	uint8_t registers[8], register_count;
	uint8_t first_slot; /* of the rest, above the stack pointer */
	uint32_t table_relocation, copy_relocation;
};

static const struct convention conventions[] = {
	{ EM_X86_64, { 5, 4, 1, 2, 8, 9 }, 6, 8, R_X86_64_GLOB_DAT, R_X86_64_COPY },
	{ EM_AARCH64, { 0, 1, 2, 3, 4, 5, 6, 7 }, 8, 0, R_AARCH64_GLOB_DAT, R_AARCH64_COPY },
};

static const struct convention *convention_of(const struct hl_probe_target *target)
{
	for (size_t i = 0; i < HL_COUNT_OF(conventions); i++)
		if (conventions[i].machine == target->arch->elf_machine)
			return &conventions[i];
	return NULL;
}

static bool is_word(struct hl_type type)
{
	return type.kind >= HL_TYPE_SIGNED && type.kind <= HL_TYPE_REFERENCE && type.kind != HL_TYPE_REAL &&
	       type.size <= SLOT_SIZE;
}

/* A compiler is free to change how a static function or a clone is called, and a struct that is returned may
 * take a hidden parameter. */
static bool follows_convention(struct hl_probe_target *target, const struct hl_site *site,
			       Dwarf_Die *function)
{
	struct hl_symbol symbol;
	return hl_die_language(function) <= HL_LANGUAGE_CPLUSPLUS &&
	       dwarf_hasattr_integrate(function, DW_AT_external) &&
	       !dwarf_hasattr_integrate(function, DW_AT_calling_convention) &&
	       hl_type_of(function).kind != HL_TYPE_RECORD &&
	       hl_image_symbol(target->image, site->offset, &symbol) && symbol.name &&
	       !strchr(symbol.name, '.');
}

/* False unless the parameter and all before it are single words. */
static bool position_of(Dwarf_Die function, Dwarf_Die *parameter, size_t *position)
{
	/* A copy may list its parameters in any order. */
	hl_die_reference(&function, DW_AT_abstract_origin, &function);
	*position = 0;
	hl_die_foreach_child(other, &function)
	{
		if (dwarf_tag(other) != DW_TAG_formal_parameter)
			continue;
		if (!is_word(hl_type_of(other)))
			return false;
		if (hl_die_is_named(other, dwarf_diename(parameter)))
			return true;
		++*position;
	}
	return false;
}

struct hl_error *hl_abi_locate_parameter(struct hl_probe_target *target, const struct hl_site *site,
					 Dwarf_Die *parameter, struct hl_value_location *location)
{
	const struct convention *convention = convention_of(target);
	Dwarf_Die *function = hl_site_subprogram(site);
	size_t position;
	if (!convention || !follows_convention(target, site, function) ||
	    !position_of(*function, parameter, &position)) {
		location->pieces[0] = (struct hl_piece){ HL_PIECE_BEYOND_REACH,
							 .reason = "it is in a frame that is not yet built" };
		return NULL;
	}
	bool in_register = position < convention->register_count;
	struct hl_operand operand;
	HL_TRY(hl_operand_of_register(
		target, in_register ? convention->registers[position] : target->arch->sp.dwarf, &operand));
	if (!in_register)
		operand.addend = convention->first_slot + (position - convention->register_count) * SLOT_SIZE;
	*location = hl_value_location_of(in_register ? HL_PIECE_VALUE : HL_PIECE_MEMORY, operand);
	return NULL;
}

/* A variable that is defined here is known by its address, and one that is only declared by its name. */
static bool find_relocation(struct hl_elf *elf, const struct hl_elf_section_header *section, const char *name,
			    const struct hl_operand *address, uint32_t type, uint64_t *slot)
{
	struct hl_symtab symbols = hl_symtab_in(elf, hl_elf_header_at(elf, section->link));
	struct hl_cursor relocations = hl_relocations_in(elf, section);
	for (struct hl_elf_relocation relocation;
	     hl_relocations_next(elf, section, &relocations, &relocation);) {
		if (relocation.type != type || relocation.symbol >= symbols.count)
			continue;
		struct hl_elf_symbol symbol = hl_symtab_at(&symbols, relocation.symbol);
		*slot = relocation.place;
		if (address ? symbol.value == address->addend : hl_equal(symbol.name, name))
			return true;
	}
	return false;
}

struct hl_error *hl_abi_follow_relocation(struct hl_probe_target *target, const struct hl_site *site,
					  Dwarf_Die *global, struct hl_value_location *location)
{
	const struct convention *convention = convention_of(target);
	const struct hl_elf_section_header *section = hl_elf_header_named(target->elf, ".rela.dyn");
	const struct hl_operand *address = location->count ? &location->pieces->operand : NULL;
	if (!convention || !section || target->kind != HL_PROBE_PROGRAM ||
	    (address ? address->kind != HL_OPERAND_LINKED : !dwarf_hasattr(global, DW_AT_declaration)))
		return NULL;
	struct hl_elf *elf = target->elf;
	const char *name = hl_die_linked_name(global);
	struct hl_operand slot = { HL_OPERAND_LINKED };
	if (find_relocation(elf, section, name, address, convention->table_relocation, &slot.addend))
		HL_TRY(hl_operand_load(target, site, &slot));
	else if (!find_relocation(elf, section, name, address, convention->copy_relocation, &slot.addend))
		return NULL;
	*location = hl_value_location_of(HL_PIECE_MEMORY, slot);
	return NULL;
}
