#include "probe/value/operands.h"

#include <ctype.h>
#include <strings.h>

#include "base/text.h"

/* Steps to the end of the operand at `text`. On arm64 one may hold spaces: "8@[sp, 16]". */
static const char *operand_end(const char *text)
{
	for (bool in_brackets = false; *text && (in_brackets || *text != ' '); text++)
		in_brackets = (in_brackets || *text == '[') && *text != ']';
	return text;
}

static const char *next_operand(const char *text)
{
	text = operand_end(text);
	return text + strspn(text, " ");
}

size_t hl_marker_operand_count(const struct hl_site *site)
{
	size_t count = 0;
	for (const char *at = site->operands; at && *at; at = next_operand(at))
		count++;
	return count;
}

/* The kernel names each x86 register once, whatever part of it is meant: eax and al are ax, r8d is r8. */
static const char *x86_register(struct hl_arena *arena, const char *name)
{
	if (name[0] == 'r' && isdigit((unsigned char)name[1]))
		return hl_arena_printf(arena, "r%.*s", (int)strspn(name + 1, "0123456789"), name + 1);
	if (strlen(name) == 2 && (name[1] == 'l' || name[1] == 'h'))
		return hl_arena_printf(arena, "%cx", name[0]);
	return hl_arena_printf(arena, "%.2s",
			       name + (strlen(name) == 3 && (name[0] == 'r' || name[0] == 'e')));
}

static struct hl_error *parse_register(struct hl_probe_target *target, const char *name,
				       struct hl_operand *out)
{
	const struct hl_arch *arch = target->arch;
	name += name[0] == '%';
	if (arch == &hl_arch_x86_64 || arch == &hl_arch_i386)
		name = x86_register(&target->arena, name);
	else if (arch == &hl_arch_aarch64 && name[0] == 'w')
		name = hl_arena_printf(&target->arena, "x%s", name + 1);
	HL_TRY_ALLOC(name);
	for (size_t i = 0; i < arch->reg_count; i++)
		if (arch->regs[i].name && strcasecmp(arch->regs[i].name, name) == 0)
			return hl_operand_of_register(target, arch->regs[i].dwarf, out);
	return hl_error_new(HL_UNSUPPORTED, "not a register that the kernel saves");
}

static bool parse_signed(const char *text, uint64_t *out)
{
	bool is_negative = text[0] == '-';
	if (!hl_parse_unsigned(text + (is_negative || text[0] == '+'), 0, out))
		return false;
	*out = is_negative ? -*out : *out;
	return true;
}

/* "counter", "counter+8" or "8+counter" */
static struct hl_error *parse_symbol(struct hl_probe_target *target, char *text, struct hl_operand *out)
{
	*out = (struct hl_operand){ HL_OPERAND_LINKED };
	for (const char *term; (term = strsep(&text, "+"));) {
		uint64_t number;
		struct hl_data_symbol symbol;
		if (parse_signed(term, &number))
			out->addend += number;
		else if (hl_image_data_symbol_named(target->image, term, &symbol))
			out->addend += symbol.start.v;
		else
			return hl_error_new(HL_UNSUPPORTED, "the file has no symbol '%s'", term);
	}
	return NULL;
}

static struct hl_error *parse_address(struct hl_probe_target *target, const char *base, char *displacement,
				      struct hl_operand *out)
{
	if (hl_equal(base, "%rip"))
		return parse_symbol(target, displacement, out);
	uint64_t addend = 0;
	if (strchr(base, ',') || (*displacement && !parse_signed(displacement, &addend)))
		return hl_error_new(HL_UNSUPPORTED,
				    "its address has to be computed, which the kernel cannot do");
	HL_TRY(parse_register(target, base, out));
	out->addend = addend;
	return NULL;
}

static struct hl_error *parse_location(struct hl_probe_target *target, char *text, struct hl_c_object *out)
{
	struct hl_operand operand = { HL_OPERAND_CONSTANT };
	enum hl_piece_kind kind = HL_PIECE_MEMORY;
	if (text[0] == '[') {
		char *rest = text + 1, *inside = strsep(&rest, "]"), none[] = "";
		const char *base = strsep(&inside, ",");
		HL_TRY(parse_address(target, base, inside ? inside + strspn(inside, " #") : none, &operand));
	} else if (strchr(text, '(')) {
		char *displacement = strsep(&text, "(");
		HL_TRY(parse_address(target, strsep(&text, ")"), displacement, &operand));
	} else {
		kind = HL_PIECE_VALUE;
		if (!parse_signed(text + (text[0] == '$' || text[0] == '#'), &operand.addend))
			HL_TRY(parse_register(target, text, &operand));
		out->bit_offset = strlen(text) == strlen("%ah") && hl_ends_with(text, "h") ? 8 : 0;
	}
	out->location = hl_value_location_of(kind, operand);
	return NULL;
}

struct hl_error *hl_marker_operand(struct hl_probe_target *target, const struct hl_site *site, size_t index,
				   bool as_pointer, struct hl_c_object *out)
{
	const char *start = site->operands;
	while (index--)
		start = next_operand(start);
	int length = (int)(operand_end(start) - start);
	char *text = hl_arena_copy(&target->arena, start, (size_t)length);
	HL_TRY_ALLOC(text);

	/* The size comes first: negative if the type is signed, and with an "f" if it is real. */
	*out = (struct hl_c_object){ .type = { HL_TYPE_UNSIGNED, .size = target->arch->word_size } };
	if (strchr(text, '@')) {
		char *end;
		long size = strtol(strsep(&text, "@"), &end, 10);
		out->type.kind = *end == 'f' ? HL_TYPE_REAL : size < 0 ? HL_TYPE_SIGNED : HL_TYPE_UNSIGNED;
		out->type.size = (uint8_t)(size < 0 ? -(uint64_t)size : (uint64_t)size);
	}
	if (as_pointer)
		out->type.kind = HL_TYPE_POINTER;
	return hl_error_wrap(parse_location(target, text, out), "it is given as %.*s", length, start);
}
