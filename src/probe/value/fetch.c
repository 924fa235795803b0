#include "probe/value/fetch.h"

#include <inttypes.h>

#include "base/text.h"
#include "probe/hint.h"
#include "probe/value/members.h"

enum { MAX_ARRAY_LENGTH = 64 }; /* the kernel's */

/* How to show a number. */
struct format {
	char letter; /* s, u, x or f */
	uint64_t bits;
};

struct request {
	struct hl_probe_target *target;
	const struct hl_site *site;
	struct hl_c_object object;
	struct hl_fetch *out;
};

static bool is_kernel_width(uint64_t bits)
{
	return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/* "s32", or "s" with `bits` 0. */
static bool parse_format(const char *cast, struct format *out)
{
	*out = (struct format){ cast[0] };
	return strchr("suxf", cast[0]) &&
	       (!cast[1] || (hl_parse_unsigned(cast + 1, 10, &out->bits) && is_kernel_width(out->bits)));
}

static bool is_string_cast(const char *cast)
{
	return cast && (hl_equal(cast, "string") || hl_equal(cast, "ustring"));
}

/* The kernel's own types but for numbers and strings. It checks their details itself. */
static bool is_kernel_cast(const char *cast)
{
	return hl_equal(cast, "char") || hl_equal(cast, "symbol") || hl_equal(cast, "symstr") ||
	       cast[0] == '%' || strchr(cast, '[') || (cast[0] == 'b' && strchr(cast, '@'));
}

static struct hl_error *unknown_cast(const char *cast)
{
	return hl_error_new(HL_USAGE,
			    "unknown type '%s'; there are s8 to s64, u8 to u64, x8 to x64, f32, f64, "
			    "string, ustring, and arrays such as u8[4]",
			    cast);
}

/* A number that fills its bytes. */
static struct hl_error *set_format(struct hl_arena *arena, struct format format, struct hl_fetch *out)
{
	if (format.letter == 'f' && format.bits != 32 && format.bits != 64)
		return hl_error_new(HL_UNSUPPORTED, "only real numbers of 32 or 64 bits can be shown");
	if (format.letter == 'f')
		out->hint = format.bits == 32 ? "__f32" : "__f64";
	out->type =
		hl_arena_printf(arena, "%c%" PRIu64, format.letter == 'f' ? 'x' : format.letter, format.bits);
	HL_TRY_ALLOC(out->type);
	return NULL;
}

/* A number that is `shift` bits above the lowest of a `container`. */
static struct hl_error *set_bit_field(struct hl_arena *arena, struct format format, uint64_t shift,
				      uint64_t container, struct hl_fetch *out)
{
	if (format.letter == 's' || format.letter == 'f')
		HL_TRY_ALLOC(out->hint = hl_arena_printf(arena, "__%c%" PRIu64, format.letter, format.bits));
	out->type =
		hl_arena_printf(arena, "b%" PRIu64 "@%" PRIu64 "/%" PRIu64, format.bits, shift, container);
	HL_TRY_ALLOC(out->type);
	return NULL;
}

static struct hl_error *fetch_from_memory(const struct request *request, struct hl_operand address,
					  uint64_t bit_offset, struct format format)
{
	struct hl_probe_target *target = request->target;
	uint64_t skipped = bit_offset % 8, container = 8;
	while (container < skipped + format.bits)
		container *= 2;
	if (container > 64)
		return hl_error_new(HL_UNSUPPORTED,
				    "it spans more than the 8 bytes that the kernel can fetch");
	address.addend += (uint64_t)((int64_t)(bit_offset - skipped) / 8);
	HL_TRY(hl_operand_memory(target, request->site, address, &request->out->source));
	if (container == format.bits)
		return set_format(&target->arena, format, request->out);
	uint64_t shift = target->big_endian ? container - skipped - format.bits : skipped;
	return set_bit_field(&target->arena, format, shift, container, request->out);
}

/* A register, a constant or a word of memory, as it is. */
static struct hl_error *set_part(const struct request *request, struct format format, uint64_t shift)
{
	struct hl_arena *arena = &request->target->arena;
	if (!shift && is_kernel_width(format.bits))
		return set_format(arena, format, request->out);
	return set_bit_field(arena, format, shift, request->target->arch->word_size * 8U, request->out);
}

/* The kernel fetches `bits`, and our printer does the arithmetic. */
static struct hl_error *set_linear(const struct request *request, const struct hl_operand *value,
				   struct format format, uint64_t bits)
{
	HL_TRY(set_part(request, (struct format){ 'x', bits }, 0));
	struct hl_hint_text hint = hl_field_hint_spell(format.letter, (unsigned)format.bits,
						       value->factor ? value->factor : 1, value->addend);
	if (format.letter == 'f' || strlen(hint.text) > HL_MAX_HINT_LENGTH)
		return hl_needs_computing();
	HL_TRY_ALLOC(request->out->hint = hl_arena_strdup(&request->target->arena, hint.text));
	return NULL;
}

static struct hl_error *fetch_computed(const struct request *request, const struct hl_operand *value,
				       struct format format)
{
	struct hl_low_bits part = value->part;
	uint64_t bits = part.width ? HL_MIN(part.width, format.bits) : format.bits;
	bool is_extended = bits < format.bits, is_linear = hl_operand_is_linear(value);
	if ((value->right_bits && value->right_bits < format.bits) ||
	    (is_extended && part.is_signed && (is_linear || format.letter != 's')) ||
	    (is_extended && format.letter == 'f'))
		return hl_needs_computing();
	if (is_linear)
		return set_linear(request, value, format, bits);
	if (is_extended && !part.is_signed && format.letter == 's')
		format.letter = 'u';
	return set_part(request, (struct format){ format.letter, bits }, 0);
}

static struct hl_error *fetch_value(const struct request *request, struct hl_operand value, uint64_t shift,
				    struct format format)
{
	if (value.kind == HL_OPERAND_CONSTANT) {
		HL_TRY_ALLOC(request->out->source =
				     hl_arena_printf(&request->target->arena, "\\%" PRIu64, value.addend));
		return set_part(request, format, shift);
	}
	if (value.kind == HL_OPERAND_LINKED)
		HL_TRY(hl_operand_unlink(request->target, request->site, &value));
	request->out->source = value.fetch;
	if (hl_operand_is_address(&value) && !value.addend)
		return set_part(request, format, shift);
	return shift ? hl_needs_computing() : fetch_computed(request, &value, format);
}

static char letter_for(const struct hl_type *type)
{
	switch (type->kind) {
	case HL_TYPE_SIGNED:
		return 's';
	case HL_TYPE_UNSIGNED:
		return 'u';
	case HL_TYPE_REAL:
		return 'f';
	default:
		return 'x';
	}
}

/* A cast can narrow a number but not widen it, as the bytes beside it are something else. */
static struct hl_error *fetch_number(struct request *request, struct format format)
{
	struct hl_c_object *object = &request->object;
	uint64_t own_bits = object->bit_size ? object->bit_size : object->type.size * 8;
	if (!format.bits || (own_bits && own_bits < format.bits))
		format.bits = own_bits;
	if (!format.bits || format.bits > 64)
		return hl_error_new(HL_UNSUPPORTED,
				    "it is not a number of up to 64 bits; a cast such as :x64 "
				    "shows its first bytes");
	struct hl_piece piece;
	uint64_t bit_offset;
	HL_TRY(hl_c_object_piece(request->target, object, format.bits, &piece, &bit_offset));
	if (piece.kind != HL_PIECE_MEMORY)
		return fetch_value(request, piece.operand, bit_offset, format);
	if (request->target->big_endian && own_bits && own_bits <= 64)
		bit_offset += own_bits - format.bits;
	return fetch_from_memory(request, piece.operand, bit_offset, format);
}

/* A string or an array: the kernel wants the memory that it begins in. */
static struct hl_error *fetch_sequence(struct request *request, const char *type)
{
	struct hl_c_object *object = &request->object;
	if (object->type.kind == HL_TYPE_POINTER)
		HL_TRY(hl_c_object_follow(request->target, request->site, object));
	else if (object->type.kind != HL_TYPE_ARRAY && object->type.kind != HL_TYPE_RECORD &&
		 !hl_type_is_character(&object->type))
		return hl_error_new(HL_USAGE, ":%s needs a pointer or an array", type);
	struct hl_piece piece;
	uint64_t bit_offset;
	HL_TRY(hl_c_object_piece(request->target, object, 8, &piece, &bit_offset));
	if (piece.kind != HL_PIECE_MEMORY ||
	    (piece.bit_size && piece.bit_size < bit_offset + object->type.size * 8))
		return hl_error_new(HL_UNSUPPORTED, "it is not in memory here; name one element");
	piece.operand.addend += (uint64_t)((int64_t)bit_offset / 8);
	request->out->type = type;
	return hl_operand_memory(request->target, request->site, piece.operand, &request->out->source);
}

static struct hl_error *fetch_array(struct request *request)
{
	const struct hl_type *array = &request->object.type, element = hl_type_element(array);
	if (hl_type_is_character(&element))
		return fetch_sequence(request, "string");
	if ((letter_for(&element) == 'x' && element.kind != HL_TYPE_POINTER) ||
	    element.kind == HL_TYPE_REAL || !is_kernel_width(element.size * 8) || !array->length ||
	    array->length > MAX_ARRAY_LENGTH)
		return hl_error_new(
			HL_UNSUPPORTED,
			"only an array of up to %d integers can be fetched whole; name one element",
			MAX_ARRAY_LENGTH);
	const char *type = hl_arena_printf(&request->target->arena, "%c%" PRIu64 "[%" PRIu64 "]",
					   letter_for(&element), element.size * 8, array->length);
	HL_TRY_ALLOC(type);
	return fetch_sequence(request, type);
}

static struct hl_error *refuse_record(const struct request *request)
{
	HL_AUTO_OUT struct hl_out names = { 0 };
	HL_TRY(hl_members_write(request->target, request->object.type, &names));
	return hl_error_new(HL_UNSUPPORTED, "it is a struct; name one of its members: %s", names.data);
}

struct hl_error *hl_fetch_object(struct hl_probe_target *target, const struct hl_site *site,
				 struct hl_c_object object, const char *cast, struct hl_fetch *out)
{
	*out = (struct hl_fetch){ .hint = "" };
	struct request request = { target, site, object, out };
	struct format format = { letter_for(&object.type) };
	if (!cast && object.type.kind == HL_TYPE_RECORD)
		return refuse_record(&request);
	if (!cast && object.type.kind == HL_TYPE_ARRAY)
		return fetch_array(&request);
	if (!cast || parse_format(cast, &format))
		return fetch_number(&request, format);
	if (is_string_cast(cast) || strchr(cast, '['))
		return fetch_sequence(&request, cast);
	if (!is_kernel_cast(cast))
		return unknown_cast(cast);
	HL_TRY(fetch_number(&request, (struct format){ 'x' }));
	if (out->type[0] == 'b' || *out->hint)
		return hl_error_new(HL_USAGE, "a bit field or a computed value cannot be cast to %s", cast);
	out->type = cast;
	return NULL;
}

struct hl_error *hl_fetch_raw(struct hl_probe_target *target, const char *source, const char *cast,
			      struct hl_fetch *out)
{
	*out = (struct hl_fetch){ source, cast, "" };
	struct format format;
	if (cast && parse_format(cast, &format)) {
		format.bits = format.bits ? format.bits : target->arch->word_size * 8U;
		return set_format(&target->arena, format, out);
	}
	if (cast && !is_string_cast(cast) && !is_kernel_cast(cast))
		return unknown_cast(cast);
	/* The kernel takes a string from memory, not from a register that points to one. */
	bool is_register = source[0] == '%' || hl_equal(source, "$retval") || hl_starts_with(source, "$arg");
	if (is_string_cast(cast) && is_register)
		HL_TRY_ALLOC(out->source = hl_arena_printf(&target->arena, "+0(%s)", source));
	return NULL;
}
