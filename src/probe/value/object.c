#include "probe/value/object.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "probe/dies.h"
#include "probe/spec.h"
#include "probe/value/members.h"

static const char return_value[] = "$retval";

struct walk {
	struct hl_probe_target *target;
	const struct hl_site *site;
	const char *start, *at; /* the text between them denotes `object` */
	struct hl_c_object *object;
};

static struct hl_error *cut_bytes(const struct hl_probe_target *target, struct hl_piece *piece,
				  uint64_t bit_offset, uint64_t bit_size)
{
	if (bit_size > 64 || bit_offset / 8 > piece->bytes.size ||
	    bit_offset + bit_size > piece->bytes.size * 8)
		return hl_error_new(HL_NOT_FOUND, "it is optimised out here");
	uint64_t value = 0;
	for (uint64_t i = 0; i < bit_size; i++) {
		uint64_t position = bit_offset + i;
		uint8_t byte = piece->bytes.data[position / 8];
		if (target->big_endian)
			value = value << 1 | (byte >> (7 - position % 8) & 1);
		else
			value |= (uint64_t)(byte >> position % 8 & 1) << i;
	}
	*piece = (struct hl_piece){ HL_PIECE_VALUE, { .addend = value } };
	return NULL;
}

/* A register is not in memory order: its part is given as a shift. */
static struct hl_error *cut_value(const struct hl_probe_target *target, struct hl_piece *piece,
				  uint64_t *bit_offset, uint64_t bit_size)
{
	uint64_t width = piece->bit_size ? piece->bit_size : 64;
	if (*bit_offset >= 64 || *bit_offset + bit_size > 64)
		return hl_error_new(HL_UNSUPPORTED,
				    "it does not fit in the one register that is given for it");
	if (target->big_endian && piece->bit_size)
		*bit_offset = width - *bit_offset - bit_size;
	if (piece->operand.kind == HL_OPERAND_CONSTANT) {
		piece->operand.addend = piece->operand.addend >> *bit_offset & UINT64_MAX >> (64 - bit_size);
		*bit_offset = 0;
	}
	return NULL;
}

struct hl_error *hl_c_object_piece(const struct hl_probe_target *target, const struct hl_c_object *object,
				   uint64_t bit_size, struct hl_piece *piece, uint64_t *bit_offset)
{
	*piece = (struct hl_piece){ HL_PIECE_OPTIMISED_OUT };
	*bit_offset = object->bit_offset;
	for (size_t i = 0; i < object->location.count; i++) {
		const struct hl_piece *candidate = &object->location.pieces[i];
		if (!candidate->bit_size || *bit_offset < candidate->bit_size) {
			*piece = *candidate;
			break;
		}
		*bit_offset -= candidate->bit_size;
	}
	if (piece->kind == HL_PIECE_OPTIMISED_OUT)
		return hl_error_new(HL_NOT_FOUND, "it is optimised out here");
	if (piece->kind == HL_PIECE_BEYOND_REACH)
		return hl_error_new(HL_UNSUPPORTED, "%s", piece->reason);
	if (piece->bit_size && *bit_offset + bit_size > piece->bit_size)
		return hl_error_new(HL_UNSUPPORTED, "it is split over several places here");
	if (piece->kind == HL_PIECE_VALUE)
		return cut_value(target, piece, bit_offset, bit_size);
	if (piece->kind == HL_PIECE_BYTES) {
		HL_TRY(cut_bytes(target, piece, *bit_offset, bit_size));
		*bit_offset = 0;
	}
	return NULL;
}

struct hl_error *hl_c_object_follow(struct hl_probe_target *target, const struct hl_site *site,
				    struct hl_c_object *object)
{
	struct hl_piece piece;
	uint64_t bit_offset;
	HL_TRY(hl_c_object_piece(target, object, target->arch->word_size * 8U, &piece, &bit_offset));
	if (piece.kind == HL_PIECE_MEMORY) {
		piece.operand.addend += (uint64_t)((int64_t)bit_offset / 8);
		HL_TRY(hl_operand_load(target, site, &piece.operand));
	} else if (bit_offset) {
		return hl_error_new(HL_UNSUPPORTED, "its pointer shares a register with other data");
	}
	*object = (struct hl_c_object){ .location = hl_value_location_of(HL_PIECE_MEMORY, piece.operand),
					.type = hl_type_element(&object->type) };
	return NULL;
}

static struct hl_error *follow_reference(struct hl_probe_target *target, const struct hl_site *site,
					 struct hl_c_object *object)
{
	return object->type.kind == HL_TYPE_REFERENCE ? hl_c_object_follow(target, site, object) : NULL;
}

struct hl_error *hl_c_object_of_variable(struct hl_probe_target *target, const struct hl_site *site,
					 struct hl_variable *variable, struct hl_c_object *out)
{
	*out = (struct hl_c_object){ .type = hl_type_of(&variable->die) };
	HL_TRY(hl_variable_locate(target, site, variable, &out->location));
	return follow_reference(target, site, out);
}

/* `complaint` says what is wrong with the part of the expression that was read. */
static struct hl_error *misuse(const struct walk *walk, const char *complaint)
{
	return hl_error_new(HL_USAGE, "'%.*s' %s", (int)(walk->at - walk->start), walk->start, complaint);
}

static struct hl_error *enter_member(struct walk *walk, const char *name)
{
	struct hl_c_object *object = walk->object;
	struct hl_member member;
	HL_TRY(hl_member_find(walk->target, object->type, name, &member));
	object->type = member.type;
	object->bit_offset += member.bit_offset;
	object->bit_size = member.bit_size;
	return follow_reference(walk->target, walk->site, object);
}

static struct hl_error *take_member(struct walk *walk, bool is_arrow)
{
	struct hl_c_object *object = walk->object;
	bool is_pointer = object->type.kind == HL_TYPE_POINTER;
	/* Rust and Go have no arrow. */
	bool dot_follows = hl_die_language(hl_site_function(walk->site)) >= HL_LANGUAGE_RUST;
	if (!is_arrow && is_pointer && !dot_follows)
		return misuse(walk, "is a pointer: use '->' in place of '.'");
	if (is_arrow && object->type.kind == HL_TYPE_RECORD)
		return misuse(walk, "is not a pointer: use '.' in place of '->'");
	if (is_pointer)
		HL_TRY(hl_c_object_follow(walk->target, walk->site, object));
	else if (is_arrow && object->type.kind == HL_TYPE_ARRAY)
		object->type = hl_type_element(&object->type);
	if (object->type.kind != HL_TYPE_RECORD)
		return misuse(walk, "has no members");

	const char *name = walk->at + (is_arrow ? 2 : 1);
	/* Rust's tuples have members 0, 1..., which DWARF calls __0, __1... */
	size_t digits = strspn(name, "0123456789"), length = digits ? digits : hl_identifier_length(name);
	if (!length)
		return misuse(walk, "lacks a member's name after it");
	walk->at = name + length;
	name = hl_arena_printf(&walk->target->arena, "%s%.*s", digits ? "__" : "", (int)length, name);
	HL_TRY_ALLOC(name);
	return enter_member(walk, name);
}

static struct hl_error *enter_element(struct walk *walk, int64_t index)
{
	struct hl_c_object *object = walk->object;
	/* An array of one element that ends a struct is an old way to spell one of any length. */
	if (object->type.kind == HL_TYPE_ARRAY && object->type.length > 1 &&
	    (uint64_t)index >= object->type.length)
		return hl_error_new(HL_USAGE, "index %" PRId64 " is outside an array of %" PRIu64, index,
				    object->type.length);
	if (object->type.kind == HL_TYPE_ARRAY)
		object->type = hl_type_element(&object->type);
	else if (object->type.kind == HL_TYPE_POINTER)
		HL_TRY(hl_c_object_follow(walk->target, walk->site, object));
	else
		return misuse(walk, "is neither a pointer nor an array");
	if (!index)
		return NULL;
	HL_TRY(hl_type_complete(walk->target, &object->type));
	if (!object->type.size)
		return misuse(walk, "has elements whose size is not known");
	object->bit_offset += (uint64_t)index * object->type.size * 8;
	return NULL;
}

static struct hl_error *take_index(struct walk *walk)
{
	char *end;
	errno = 0;
	long long index = strtoll(walk->at + 1, &end, 0);
	if (errno || end == walk->at + 1 || *end != ']' || index != (int32_t)index)
		return misuse(walk, "needs a constant index: the kernel cannot compute one");
	HL_TRY(enter_element(walk, index));
	walk->at = end + 1;
	return NULL;
}

static struct hl_error *take_return_value(struct walk *walk)
{
	walk->at += strlen(return_value);
	struct hl_type type = hl_type_of(hl_site_function(walk->site));
	struct hl_operand operand = { HL_OPERAND_FETCHED, return_value };
	*walk->object = (struct hl_c_object){ .location = hl_value_location_of(HL_PIECE_VALUE, operand),
					      .type = type };
	if (type.kind == HL_TYPE_REAL)
		return hl_error_new(HL_UNSUPPORTED,
				    "it is in a floating-point register, which the kernel cannot fetch");
	if (type.kind == HL_TYPE_VOID)
		return hl_error_new(HL_UNSUPPORTED, "%s returns no value", walk->site->function);
	if (type.kind == HL_TYPE_RECORD || type.size > walk->target->arch->word_size)
		return hl_error_new(HL_UNSUPPORTED,
				    "%s returns a struct or more than a word, which DWARF does "
				    "not locate; probe a line of its caller",
				    walk->site->function);
	return follow_reference(walk->target, walk->site, walk->object);
}

static struct hl_error *no_such_variable(const struct hl_variables *locals)
{
	HL_AUTO_OUT struct hl_out names = { 0 };
	hl_vec_foreach (local, &locals->all)
		hl_out_printf(&names, "%s%s", names.size ? ", " : "; in scope are ", local->name);
	HL_TRY_ALLOC(hl_out_string(&names));
	return hl_error_new(HL_NOT_FOUND, "there is no such variable here%s", names.data);
}

/* In a C++ method, a bare name may be a member of `*this`, which hides any global. */
static bool is_member_of_this(struct walk *walk, struct hl_variable *this, const char *name)
{
	struct hl_type pointer = hl_type_of(&this->die), record = hl_type_element(&pointer);
	struct hl_member member;
	if (pointer.kind != HL_TYPE_POINTER || record.kind != HL_TYPE_RECORD)
		return false;
	HL_OWNED(hl_error) *error = hl_member_find(walk->target, record, name, &member);
	return !error || error->code != HL_USAGE;
}

static struct hl_error *enter_variable(struct walk *walk, const char *name)
{
	HL_AUTO_VEC struct hl_variables locals = { 0 };
	HL_TRY(hl_variables_in_scope(walk->site, &locals));
	struct hl_variable *this = NULL, global;
	hl_vec_foreach (local, &locals.all) {
		if (hl_equal(local->name, name))
			return hl_c_object_of_variable(walk->target, walk->site, local, walk->object);
		if (hl_equal(local->name, "this"))
			this = local;
	}
	if (this && is_member_of_this(walk, this, name)) {
		HL_TRY(hl_c_object_of_variable(walk->target, walk->site, this, walk->object));
		HL_TRY(hl_c_object_follow(walk->target, walk->site, walk->object));
		return enter_member(walk, name);
	}
	HL_OWNED(hl_error) *error = hl_variable_find_global(walk->target, walk->site, name, &global);
	if (error)
		return error->code == HL_NOT_FOUND ? no_such_variable(&locals) : HL_TAKE(error);
	return hl_c_object_of_variable(walk->target, walk->site, &global, walk->object);
}

static struct hl_error *take_variable(struct walk *walk)
{
	const char *end = walk->at + hl_identifier_length(walk->at);
	while (hl_starts_with(end, "::") && hl_identifier_length(end + 2))
		end += 2 + hl_identifier_length(end + 2);
	if (end == walk->at)
		return hl_error_new(HL_USAGE, "expected a variable at '%s'", walk->at);
	const char *name = hl_arena_copy(&walk->target->arena, walk->at, (size_t)(end - walk->at));
	HL_TRY_ALLOC(name);
	walk->at = end;
	return enter_variable(walk, name);
}

static struct hl_error *take_expression(struct walk *walk, int depth);

static struct hl_error *take_operand(struct walk *walk, int depth)
{
	if (hl_starts_with(walk->at, return_value))
		return take_return_value(walk);
	if (*walk->at != '(' || depth == HL_MAX_DIE_DEPTH)
		return take_variable(walk);
	walk->at++;
	HL_TRY(take_expression(walk, depth + 1));
	if (*walk->at != ')')
		return misuse(walk, "lacks its ')'");
	walk->at++;
	return NULL;
}

static struct hl_error *take_expression(struct walk *walk, int depth)
{
	size_t stars = strspn(walk->at, "*");
	walk->at += stars;
	if (!depth)
		walk->start = walk->at;
	HL_TRY(take_operand(walk, depth));
	while (*walk->at == '[' || *walk->at == '.' || hl_starts_with(walk->at, "->"))
		HL_TRY(*walk->at == '[' ? take_index(walk) : take_member(walk, *walk->at == '-'));
	while (stars--)
		HL_TRY(enter_element(walk, 0));
	return NULL;
}

struct hl_error *hl_c_object_evaluate(struct hl_probe_target *target, const struct hl_site *site,
				      const char *expression, struct hl_c_object *out)
{
	struct walk walk = { target, site, expression, expression, out };
	HL_TRY(take_expression(&walk, 0));
	return *walk.at ? misuse(&walk, "may be followed only by '.', '->' or an index") : NULL;
}
