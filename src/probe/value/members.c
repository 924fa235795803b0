#include "probe/value/members.h"

#include "base/text.h"
#include "probe/dies.h"

enum { MAX_NESTING = 32, MAX_PARTS = 4096 };

/* The anonymous members and base classes that lead to a member, and then the member. */
struct path {
	Dwarf_Die steps[MAX_NESTING];
	size_t length;
};

struct search {
	struct hl_probe_target *target;
	const char *name;     /* NULL to find none */
	struct hl_out *names; /* gets each member that is passed; or NULL */
	struct path current, found;
	size_t matches, parts;
};

static bool is_data_member(Dwarf_Die *die)
{
	return dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration);
}

/* True if the record itself has the member, which then hides those of its base classes. */
static bool search_own_members(struct search *search, Dwarf_Die *record)
{
	hl_die_foreach_child(member, record)
	{
		const char *name = is_data_member(member) ? dwarf_diename(member) : NULL;
		if (name && search->names && !dwarf_hasattr(member, DW_AT_artificial))
			hl_out_printf(search->names, "%s%s", search->names->size ? ", " : "", name);
		if (name && search->name && hl_equal(name, search->name)) {
			search->found = search->current;
			search->found.steps[search->found.length++] = *member;
			search->matches++;
			return true;
		}
	}
	return false;
}

static struct hl_error *search_record(struct search *search, struct hl_type record)
{
	if (search->current.length == MAX_NESTING || search->parts++ == MAX_PARTS)
		return hl_error_new(HL_LIMIT, "the type has over %d parts, or nests them over %d deep",
				    MAX_PARTS, MAX_NESTING);
	HL_TRY(hl_type_complete(search->target, &record));
	if (search_own_members(search, &record.die))
		return NULL;
	hl_die_foreach_child(part, &record.die)
	{
		if (dwarf_tag(part) != DW_TAG_inheritance && (!is_data_member(part) || dwarf_diename(part)))
			continue;
		struct hl_type type = hl_type_of(part);
		if (type.kind != HL_TYPE_RECORD)
			continue;
		search->current.steps[search->current.length++] = *part;
		HL_OWNED(hl_error) *error = search_record(search, type);
		search->current.length--;
		/* A base class that only a library defines must not hide the members of the others. */
		if (error && error->code != HL_UNSUPPORTED)
			return HL_TAKE(error);
	}
	return NULL;
}

static const char *operation_name(uint8_t atom)
{
	switch (atom) {
	case DW_OP_dup:
		return "DW_OP_dup";
	case DW_OP_deref:
		return "DW_OP_deref";
	case DW_OP_constu:
		return "DW_OP_constu";
	case DW_OP_consts:
		return "DW_OP_consts";
	case DW_OP_plus:
		return "DW_OP_plus";
	case DW_OP_minus:
		return "DW_OP_minus";
	case DW_OP_plus_uconst:
		return "DW_OP_plus_uconst";
	case DW_OP_lit0 ... DW_OP_lit31:
		return "DW_OP_lit";
	default:
		return NULL;
	}
}

static struct hl_error *refuse_expression(Dwarf_Die *step, const char *name, const Dwarf_Op *ops,
					  size_t count)
{
	HL_AUTO_OUT struct hl_out list = { 0 };
	for (size_t i = 0; i < count; i++) {
		if (operation_name(ops[i].atom))
			hl_out_printf(&list, " %s", operation_name(ops[i].atom));
		else
			hl_out_printf(&list, " DW_OP_%#x", ops[i].atom);
	}
	HL_TRY_ALLOC(hl_out_string(&list));
	return hl_error_new(HL_UNSUPPORTED, "the offset of '%s' is known only at run time%s:%s", name,
			    dwarf_hasattr(step, DW_AT_virtuality) ? ", as it is in a virtual base class" : "",
			    list.data);
}

/* A union's member may have no offset, and so may a bit field that gives its position in bits. */
static struct hl_error *byte_offset_of(Dwarf_Die *step, const char *name, uint64_t *out)
{
	Dwarf_Attribute attribute;
	*out = 0;
	if (!dwarf_attr(step, DW_AT_data_member_location, &attribute))
		return NULL;
	Dwarf_Op *ops;
	size_t count;
	/* libdw presents a constant as a lone DW_OP_plus_uconst. */
	if (dwarf_getlocation(&attribute, &ops, &count) != 0)
		return hl_error_new(HL_UNSUPPORTED, "cannot read the offset of '%s': %s", name,
				    dwarf_errmsg(-1));
	if (count != 1 || ops[0].atom != DW_OP_plus_uconst)
		return refuse_expression(step, name, ops, count);
	*out = ops[0].number;
	return NULL;
}

/* DWARF 4 added a plain position in bits. Before it, and in many compilers since, the position is from the
 * highest bit of a storage unit to the highest of the field; in a packed struct it can be negative. */
static uint64_t bit_field_position(Dwarf_Die *die, const struct hl_member *member, bool big_endian)
{
	uint64_t position, unit_size;
	if (hl_die_number(die, DW_AT_data_bit_offset, &position))
		return position;
	if (!hl_die_number(die, DW_AT_bit_offset, &position))
		return 0;
	if (!hl_die_number(die, DW_AT_byte_size, &unit_size))
		unit_size = member->type.size;
	return big_endian ? position : unit_size * 8 - position - member->bit_size;
}

struct hl_error *hl_members_write(struct hl_probe_target *target, struct hl_type record, struct hl_out *out)
{
	HL_TRY(search_record(&(struct search){ .target = target, .names = out }, record));
	HL_TRY_ALLOC(hl_out_string(out));
	return NULL;
}

static struct hl_error *no_such_member(struct hl_probe_target *target, struct hl_type record,
				       const char *name)
{
	HL_AUTO_OUT struct hl_out names = { 0 };
	HL_TRY(hl_members_write(target, record, &names));
	const char *record_name = hl_type_record_name(&target->arena, &record);
	HL_TRY_ALLOC(record_name);
	return hl_error_new(HL_USAGE, "%s has no member '%s'; it has %s", record_name, name,
			    names.size ? names.data : "none");
}

struct hl_error *hl_member_find(struct hl_probe_target *target, struct hl_type record, const char *name,
				struct hl_member *out)
{
	struct search search = { .target = target, .name = name };
	HL_TRY(search_record(&search, record));
	if (!search.matches)
		return no_such_member(target, record, name);

	Dwarf_Die *die = &search.found.steps[search.found.length - 1];
	*out = (struct hl_member){ .type = hl_type_of(die) };
	for (size_t i = 0; i < search.found.length; i++) {
		uint64_t offset;
		HL_TRY(byte_offset_of(&search.found.steps[i], name, &offset));
		out->bit_offset += offset * 8;
	}
	if (search.matches > 1)
		return hl_error_new(HL_UNSUPPORTED, "several base classes have a member '%s'", name);
	hl_die_number(die, DW_AT_bit_size, &out->bit_size);
	out->bit_offset += bit_field_position(die, out, target->big_endian);
	return NULL;
}
