#include "probe/value/location.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "probe/dies.h"
#include "probe/kernel_symbols.h"

enum { STACK_LIMIT = 8, FRAME_BASE_DEPTH = 1, FRAME_ADDRESS_DEPTH = 2 };

struct machine {
	struct hl_probe_target *target;
	const struct hl_site *site;
	Dwarf_Attribute *attribute; /* that holds the expression; NULL for an unwind rule */
	int depth;

	struct hl_operand stack[STACK_LIMIT];
	size_t height;
	enum hl_piece_kind result; /* what the top of the stack is */
	struct hl_bytes bytes;
};

/* In this file, HL_UNSUPPORTED means "beyond reach", and HL_NOT_FOUND "optimised out". */
static struct hl_error *optimised_out(void)
{
	return hl_error_new(HL_NOT_FOUND, "it is optimised out");
}

struct hl_error *hl_operand_of_register(struct hl_probe_target *target, uint64_t number,
					struct hl_operand *out)
{
	const struct hl_arch *arch = target->arch;
	for (size_t i = 0; number < HL_NO_REG && i < arch->reg_count; i++) {
		if (arch->regs[i].dwarf != number)
			continue;
		char *name = hl_arena_printf(&target->arena, "%%%s", arch->regs[i].name);
		HL_TRY_ALLOC(name);
		for (char *letter = name; *letter; letter++)
			*letter = (char)tolower(*letter);
		*out = (struct hl_operand){ HL_OPERAND_FETCHED, name };
		return NULL;
	}
	return hl_error_new(HL_UNSUPPORTED,
			    "it is in a floating-point or vector register, which the kernel cannot fetch");
}

struct hl_error *hl_operand_unlink(struct hl_probe_target *target, const struct hl_site *site,
				   struct hl_operand *operand)
{
	/* It moves with the probe's own address, which is in the program counter until the function returns.
	 */
	if (target->kind != HL_PROBE_PROGRAM || site->is_return || target->arch->pc.dwarf == HL_NO_REG)
		return hl_needs_computing();
	uint64_t distance = operand->addend - site->vaddr.v;
	HL_TRY(hl_operand_of_register(target, target->arch->pc.dwarf, operand));
	operand->addend = distance;
	return NULL;
}

struct hl_error *hl_operand_memory(struct hl_probe_target *target, const struct hl_site *site,
				   struct hl_operand address, const char **out)
{
	struct hl_arena *arena = &target->arena;
	if (!hl_operand_is_address(&address))
		return hl_needs_computing();
	if (address.kind == HL_OPERAND_FETCHED)
		*out = hl_arena_printf(arena, "%+" PRId64 "(%s)", (int64_t)address.addend, address.fetch);
	else if (address.kind == HL_OPERAND_CONSTANT)
		*out = hl_arena_printf(arena, "@%" PRIu64, address.addend);
	else if (target->kind != HL_PROBE_PROGRAM)
		return hl_kernel_data_fetch(target, site, (struct hl_elf_vaddr){ address.addend }, out);
	else /* The kernel adds this to the probe's address less the probe's file offset. */
		*out = hl_arena_printf(arena, "@+%" PRId64,
				       (int64_t)(address.addend - site->vaddr.v + site->offset.v));
	HL_TRY_ALLOC(*out);
	return NULL;
}

struct hl_error *hl_operand_load(struct hl_probe_target *target, const struct hl_site *site,
				 struct hl_operand *operand)
{
	if (target->kind == HL_PROBE_PROGRAM && target->arch->word_size < sizeof(long))
		return hl_error_new(
			HL_UNSUPPORTED,
			"it lies behind a 32-bit pointer in memory, which a 64-bit kernel cannot follow");
	const char *fetch;
	HL_TRY(hl_operand_memory(target, site, *operand, &fetch));
	*operand = (struct hl_operand){ HL_OPERAND_FETCHED, fetch };
	return NULL;
}

static struct hl_error *push(struct machine *machine, struct hl_operand operand, uint64_t addend)
{
	if (machine->height == STACK_LIMIT)
		return hl_needs_computing();
	operand.addend += addend;
	machine->stack[machine->height++] = operand;
	return NULL;
}

static struct hl_error *push_constant(struct machine *machine, uint64_t value)
{
	return push(machine, (struct hl_operand){ HL_OPERAND_CONSTANT }, value);
}

static struct hl_error *push_register(struct machine *machine, uint64_t number, uint64_t addend)
{
	struct hl_operand operand;
	HL_TRY(hl_operand_of_register(machine->target, number, &operand));
	return push(machine, operand, addend);
}

/* In strict DWARF 2, gcc writes whole addresses in the lists of a unit that has code in several sections,
 * though they are defined to count from the unit's start. Read as defined, such a list lies outside its
 * function. */
static Dwarf_Addr address_in_list(const struct hl_site *site, Dwarf_Attribute *list)
{
	Dwarf_Die *function = hl_site_subprogram(site);
	Dwarf_Half version;
	Dwarf_Addr base, start, end;
	Dwarf_Op *ops;
	size_t count;
	bool is_shifted = function && !hl_attribute_is_expression(list) &&
			  dwarf_cu_info(list->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL) == 0 &&
			  version == 2 &&
			  dwarf_getlocations(list, 0, &base, &start, &end, &ops, &count) > 0 &&
			  dwarf_haspc(function, start) == 0 && dwarf_haspc(function, start - base) == 1;
	return site->vaddr.v + (is_shifted ? base : 0);
}

static struct hl_error *step(struct machine *machine, Dwarf_Op *op);

/* Pushes what another expression gives. */
static struct hl_error *push_result(struct machine *machine, Dwarf_Attribute *attribute, Dwarf_Op *ops,
				    size_t count, uint64_t addend)
{
	struct machine inner = { machine->target, machine->site, attribute,
				 attribute ? FRAME_BASE_DEPTH : FRAME_ADDRESS_DEPTH };
	if (inner.depth <= machine->depth)
		return hl_needs_computing();
	for (size_t i = 0; i < count; i++)
		HL_TRY(step(&inner, &ops[i]));
	return inner.height ? push(machine, inner.stack[inner.height - 1], addend) : optimised_out();
}

static struct hl_error *push_frame_base(struct machine *machine, uint64_t addend)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;
	if (!dwarf_attr_integrate(hl_site_subprogram(machine->site), DW_AT_frame_base, &attribute) ||
	    dwarf_getlocation_addr(&attribute, address_in_list(machine->site, &attribute), &ops, &count, 1) !=
		    1)
		return hl_error_new(HL_UNSUPPORTED,
				    "it is in a frame whose base the debug information omits");
	return push_result(machine, &attribute, ops, count, addend);
}

static struct hl_error *push_frame_address(struct machine *machine)
{
	HL_AUTO_FREE Dwarf_Frame *frame = hl_probe_target_frame(machine->target, machine->site->vaddr);
	Dwarf_Op *ops;
	size_t count;
	if (!frame || dwarf_frame_cfa(frame, &ops, &count) != 0)
		return hl_error_new(HL_UNSUPPORTED, "it is in a frame that has no unwind table");
	return push_result(machine, NULL, ops, count, 0);
}

static struct hl_error *push_indexed_address(struct machine *machine, Dwarf_Op *op)
{
	Dwarf_Attribute entry;
	Dwarf_Addr address;
	if (dwarf_getlocation_attr(machine->attribute, op, &entry) != 0 ||
	    dwarf_formaddr(&entry, &address) != 0)
		return optimised_out();
	return push(machine, (struct hl_operand){ HL_OPERAND_LINKED }, address);
}

static struct hl_error *take_bytes(struct machine *machine, Dwarf_Op *op)
{
	Dwarf_Block block;
	if (dwarf_getlocation_implicit_value(machine->attribute, op, &block) != 0)
		return optimised_out();
	machine->result = HL_PIECE_BYTES;
	machine->bytes = (struct hl_bytes){ block.data, block.length };
	return NULL;
}

static unsigned word_bits(const struct machine *machine)
{
	return machine->target->arch->word_size * 8U;
}

static struct hl_error *apply(const struct machine *machine, struct hl_operand *top, unsigned operation,
			      uint64_t constant)
{
	return hl_operand_combine(top, operation, (struct hl_operand){ .addend = constant },
				  word_bits(machine));
}

static struct hl_error *convert(const struct machine *machine, struct hl_operand *top, const Dwarf_Op *op)
{
	if (!op->number) /* to a plain word */
		return NULL;
	Dwarf_Die type;
	Dwarf_Attribute attribute;
	Dwarf_Word encoding;
	if (dwarf_getlocation_die(machine->attribute, op, &type) != 0 ||
	    dwarf_formudata(dwarf_attr(&type, DW_AT_encoding, &attribute), &encoding) != 0 ||
	    (encoding != DW_ATE_signed && encoding != DW_ATE_unsigned))
		return hl_needs_computing();
	return hl_operand_narrow(top, (unsigned)dwarf_bytesize(&type) * 8, encoding == DW_ATE_signed,
				 word_bits(machine));
}

static struct hl_error *load_part(const struct machine *machine, struct hl_operand *top, unsigned size)
{
	if (machine->target->big_endian && size != machine->target->arch->word_size)
		return hl_needs_computing();
	HL_TRY(hl_operand_load(machine->target, machine->site, top));
	return hl_operand_narrow(top, size * 8, false, word_bits(machine));
}

static struct hl_error *step_on_top(struct machine *machine, const Dwarf_Op *op)
{
	if (!machine->height)
		return hl_needs_computing();
	struct hl_operand *top = &machine->stack[machine->height - 1];
	switch (op->atom) {
	case DW_OP_plus_uconst:
		return apply(machine, top, DW_OP_plus, op->number);
	case DW_OP_neg:
		return apply(machine, top, DW_OP_mul, UINT64_MAX);
	case DW_OP_not:
		HL_TRY(apply(machine, top, DW_OP_mul, UINT64_MAX));
		return apply(machine, top, DW_OP_minus, 1);
	case DW_OP_convert:
	case DW_OP_GNU_convert:
		return convert(machine, top, op);
	case DW_OP_deref:
		return hl_operand_load(machine->target, machine->site, top);
	case DW_OP_deref_size:
		return load_part(machine, top, (unsigned)op->number);
	case DW_OP_stack_value:
		machine->result = HL_PIECE_VALUE;
		return NULL;
	default:
		if (--machine->height == 0)
			return hl_needs_computing();
		return hl_operand_combine(top - 1, op->atom, *top, word_bits(machine));
	}
}

static struct hl_error *step(struct machine *machine, Dwarf_Op *op)
{
	switch (op->atom) {
	case DW_OP_lit0 ... DW_OP_lit31:
		return push_constant(machine, op->atom - DW_OP_lit0);
	case DW_OP_const1u ... DW_OP_consts:
		return push_constant(machine, op->number);
	case DW_OP_reg0 ... DW_OP_reg31:
	case DW_OP_regx:
		machine->result = HL_PIECE_VALUE;
		return push_register(
			machine, op->atom == DW_OP_regx ? op->number : (uint64_t)op->atom - DW_OP_reg0, 0);
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(machine, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(machine, op->number, op->number2);
	case DW_OP_fbreg:
		return push_frame_base(machine, op->number);
	case DW_OP_call_frame_cfa:
		return push_frame_address(machine);
	case DW_OP_addr:
		return push(machine, (struct hl_operand){ HL_OPERAND_LINKED }, op->number);
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return push_indexed_address(machine, op);
	case DW_OP_implicit_value:
		return take_bytes(machine, op);
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
	case DW_OP_form_tls_address:
	case DW_OP_GNU_push_tls_address:
		return hl_error_new(HL_UNSUPPORTED, "it is thread-local, which the kernel cannot fetch");
	case DW_OP_entry_value:
	case DW_OP_GNU_entry_value:
	case DW_OP_GNU_parameter_ref:
	case DW_OP_implicit_pointer:
	case DW_OP_GNU_implicit_pointer:
		return optimised_out();
	case DW_OP_nop:
	case DW_OP_GNU_uninit:
		return NULL;
	default:
		return step_on_top(machine, op);
	}
}

static struct hl_error *evaluate_piece(struct machine machine, Dwarf_Op *ops, size_t count,
				       struct hl_piece *out)
{
	machine.result = HL_PIECE_MEMORY;
	HL_OWNED(hl_error) *error = NULL;
	for (size_t i = 0; i < count && !error; i++)
		error = step(&machine, &ops[i]);
	*out = (struct hl_piece){ HL_PIECE_OPTIMISED_OUT };
	if (error && error->code == HL_UNSUPPORTED) {
		out->kind = HL_PIECE_BEYOND_REACH;
		HL_TRY_ALLOC(out->reason = hl_arena_strdup(&machine.target->arena, error->message));
	} else if (error) {
		return error->code == HL_NOT_FOUND ? NULL : HL_TAKE(error);
	} else if (machine.height) {
		*out = (struct hl_piece){ machine.result, machine.stack[machine.height - 1], machine.bytes };
	} else if (machine.result == HL_PIECE_BYTES) {
		*out = (struct hl_piece){ HL_PIECE_BYTES, .bytes = machine.bytes };
	}
	/* A linker gives what it discards the address 0. */
	if (out->operand.kind == HL_OPERAND_LINKED && !out->operand.addend)
		out->kind = HL_PIECE_OPTIMISED_OUT;
	return NULL;
}

static struct hl_error *evaluate(struct machine machine, Dwarf_Op *ops, size_t count,
				 struct hl_value_location *out)
{
	for (size_t start = 0, end = 0; start < count && out->count < HL_MAX_PIECES; start = ++end) {
		while (end < count && ops[end].atom != DW_OP_piece && ops[end].atom != DW_OP_bit_piece)
			end++;
		struct hl_piece *piece = &out->pieces[out->count++];
		HL_TRY(evaluate_piece(machine, ops + start, end - start, piece));
		if (end == count)
			break;
		bool in_bits = ops[end].atom == DW_OP_bit_piece;
		if (!ops[end].number || (in_bits && ops[end].number2))
			piece->kind = HL_PIECE_OPTIMISED_OUT;
		piece->bit_size = in_bits ? ops[end].number : ops[end].number * 8;
	}
	return NULL;
}

static void read_constant(Dwarf_Attribute *attribute, struct hl_value_location *out)
{
	Dwarf_Block block;
	Dwarf_Word value;
	Dwarf_Sword signed_value;
	unsigned form = dwarf_whatform(attribute);
	if (form == DW_FORM_sdata || form == DW_FORM_implicit_const) {
		if (dwarf_formsdata(attribute, &signed_value) == 0)
			*out = hl_value_location_of(HL_PIECE_VALUE,
						    (struct hl_operand){ .addend = (uint64_t)signed_value });
	} else if (dwarf_formudata(attribute, &value) == 0) {
		*out = hl_value_location_of(HL_PIECE_VALUE, (struct hl_operand){ .addend = value });
	} else if (dwarf_formblock(attribute, &block) == 0) {
		out->pieces[out->count++] =
			(struct hl_piece){ HL_PIECE_BYTES, .bytes = { block.data, block.length } };
	}
}

struct hl_error *hl_value_location_find(struct hl_probe_target *target, const struct hl_site *site,
					Dwarf_Die *variable, struct hl_value_location *out)
{
	*out = (struct hl_value_location){ 0 };
	Dwarf_Attribute attribute;
	if (!dwarf_attr(variable, DW_AT_location, &attribute)) {
		if (dwarf_attr_integrate(variable, DW_AT_const_value, &attribute))
			read_constant(&attribute, out);
		/* A static variable of an inlined function has its place in the original. */
		if (out->count || !dwarf_attr_integrate(variable, DW_AT_location, &attribute))
			return NULL;
	}
	struct machine machine = { target, site, &attribute };
	/* A variable can be in several places at once. Take the first that is of use. */
	Dwarf_Op *ops[4];
	size_t counts[HL_COUNT_OF(ops)];
	int found = dwarf_getlocation_addr(&attribute, address_in_list(site, &attribute), ops, counts,
					   HL_COUNT_OF(ops));
	for (int i = 0; i < found && (!out->count || out->pieces[0].kind < HL_PIECE_VALUE); i++) {
		out->count = 0;
		HL_TRY(evaluate(machine, ops[i], counts[i], out));
	}
	return NULL;
}
