/* x86. Capstone 4 misreads one instruction in 250 of libc; Zydis misreads none. */
#include <Zydis/Zydis.h>
#include <elf.h>
#include <stdio.h>

#include "arch/decode/backend.h"
#include "base/dynlib.h"
#include "base/text.h"

#define ZYDIS_FUNCTIONS(X)           \
	X(ZydisDecoderInit)          \
	X(ZydisDecoderDecodeFull)    \
	X(ZydisFormatterInit)        \
	X(ZydisFormatterSetProperty) \
	X(ZydisFormatterFormatInstruction) X(ZydisCalcAbsoluteAddress) X(ZydisMnemonicGetString)
HL_DYNLIB_DEFINE(libzydis, HL_SONAME_ZYDIS, ZYDIS_FUNCTIONS)

struct zydis {
	struct hl_disassembler base;
	struct libzydis library;
	ZydisDecoder decoder;
	ZydisFormatter formatter;
	bool intel_syntax;
};

static enum hl_flow flow_of(const ZydisDecodedInstruction *instruction)
{
	switch (instruction->meta.category) {
	case ZYDIS_CATEGORY_CALL:
		return HL_FLOW_CALL;
	case ZYDIS_CATEGORY_COND_BR:
	case ZYDIS_CATEGORY_UNCOND_BR:
		return instruction->operand_count_visible ? HL_FLOW_JUMP : HL_FLOW_NEXT;
	case ZYDIS_CATEGORY_RET:
		return HL_FLOW_RETURN;
	default:
		return HL_FLOW_NEXT;
	}
}

/* An address under %fs or %gs is relative to a thread or a CPU. */
static bool has_plain_address(const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       (operand->mem.base == ZYDIS_REGISTER_RIP ||
		(operand->mem.segment != ZYDIS_REGISTER_FS && operand->mem.segment != ZYDIS_REGISTER_GS));
}

static void find_reference(const struct zydis *zydis, const ZydisDecodedInstruction *instruction,
			   const ZydisDecodedOperand *operands, uint64_t address, struct hl_decoded *out)
{
	for (size_t i = 0; i < instruction->operand_count_visible; i++) {
		bool is_target =
			operands[i].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[i].imm.is_relative;
		ZyanU64 reference;
		if ((is_target || has_plain_address(&operands[i])) &&
		    ZYAN_SUCCESS(zydis->library.ZydisCalcAbsoluteAddress(instruction, &operands[i], address,
									 &reference))) {
			out->refers = is_target ? HL_REFERS_TO_CODE : HL_REFERS_TO_DATA;
			out->reference = reference;
		}
	}
}

/* A branch has one operand, which is the last word. Zydis 4.0 leaves out AT&T's star of an indirect one. */
static void edit_branch(const struct zydis *zydis, struct hl_decoded *out)
{
	char *space = strrchr(out->text, ' ');
	if (!space)
		return;
	if (out->refers == HL_REFERS_TO_CODE) {
		*space = 0;
	} else if (!zydis->intel_syntax && space[1] != '*' && space[1] != '$') {
		memmove(space + 2, space + 1, strlen(space));
		space[1] = '*';
	}
}

/* Conditions have several spellings. These are the ones that compilers and objdump write. */
static void respell_condition(const ZydisDecodedInstruction *instruction, char *text)
{
	static const struct {
		const char *zydis, *usual; /* never longer */
	} spellings[] = { { "z ", "e " },   { "nz ", "ne " }, { "nb ", "ae " },
			  { "nbe ", "a " }, { "nl ", "ge " }, { "nle ", "g " } };
	ZydisInstructionCategory category = instruction->meta.category;
	const char *stem = category == ZYDIS_CATEGORY_COND_BR ? "j"
			   : category == ZYDIS_CATEGORY_CMOV  ? "cmov"
			   : category == ZYDIS_CATEGORY_SETCC ? "set"
							      : NULL;
	if (!stem || !hl_starts_with(text, stem))
		return;
	char *condition = text + strlen(stem);
	for (size_t i = 0; i < HL_COUNT_OF(spellings); i++) {
		if (hl_starts_with(condition, spellings[i].zydis)) {
			const char *operands = condition + strlen(spellings[i].zydis);
			memmove(mempcpy(condition, spellings[i].usual, strlen(spellings[i].usual)), operands,
				strlen(operands) + 1);
			return;
		}
	}
}

/* Zydis adds the size of a memory operand even where the mnemonic gives it, as in "movsdq". Among vector
 * instructions, only a conversion from an integer needs it. */
static void drop_vector_suffix(const struct zydis *zydis, const ZydisDecodedInstruction *instruction,
			       const ZydisDecodedOperand *operands, char *text)
{
	bool is_vector = false;
	for (size_t i = 0; i < instruction->operand_count_visible; i++)
		is_vector |= operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
			     operands[i].reg.value >= ZYDIS_REGISTER_MM0 &&
			     operands[i].reg.value <= ZYDIS_REGISTER_ZMM31;
	const char *mnemonic =
		is_vector ? zydis->library.ZydisMnemonicGetString(instruction->mnemonic) : NULL;
	if (!mnemonic || strstr(mnemonic, "si2") || !hl_starts_with(text, mnemonic))
		return;
	char *suffix = text + strlen(mnemonic);
	if (*suffix && strchr("bwlq", *suffix))
		memmove(suffix, suffix + 1, strlen(suffix));
}

/* Of a single operand in memory, whose size nothing else tells. */
static const char *size_suffix(const ZydisDecodedInstruction *instruction, const ZydisDecodedOperand *operand)
{
	bool is_x87 = instruction->meta.category == ZYDIS_CATEGORY_X87_ALU;
	bool is_real = operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
		       operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT64 ||
		       operand->element_type == ZYDIS_ELEMENT_TYPE_FLOAT80;
	if (is_x87 && !is_real && operand->element_type != ZYDIS_ELEMENT_TYPE_INT)
		return "";
	switch (operand->size) {
	case 8:
		return "b";
	case 16:
		return is_x87 ? "s" : "w";
	case 32:
		return is_real ? "s" : "l";
	case 64:
		return is_real ? "l" : is_x87 ? "ll" : "q";
	default:
		return is_real ? "t" : "";
	}
}

/* Zydis keeps Intel's names in AT&T syntax, as in "movsxdl" for "movslq", and gives "inc (%rax)" no size. */
static void respell_for_att(const struct zydis *zydis, const ZydisDecodedInstruction *instruction,
			    const ZydisDecodedOperand *operands, struct hl_decoded *out)
{
	static const struct {
		ZydisMnemonic mnemonic;
		const char *name;
	} names[] = {
		{ ZYDIS_MNEMONIC_MOVZX, "movz" },  { ZYDIS_MNEMONIC_MOVSX, "movs" },
		{ ZYDIS_MNEMONIC_MOVSXD, "movs" }, { ZYDIS_MNEMONIC_CBW, "cbtw" },
		{ ZYDIS_MNEMONIC_CWDE, "cwtl" },   { ZYDIS_MNEMONIC_CDQE, "cltq" },
		{ ZYDIS_MNEMONIC_CWD, "cwtd" },	   { ZYDIS_MNEMONIC_CDQ, "cltd" },
		{ ZYDIS_MNEMONIC_CQO, "cqto" },
	};
	const char *theirs = zydis->library.ZydisMnemonicGetString(instruction->mnemonic);
	const char *stem = NULL, *first = "", *second = "";
	for (size_t i = 0; i < HL_COUNT_OF(names); i++)
		if (names[i].mnemonic == instruction->mnemonic)
			stem = names[i].name;
	ZydisInstructionCategory category = instruction->meta.category;
	if (stem && instruction->operand_count_visible) {
		first = size_suffix(instruction, &operands[1]);
		second = size_suffix(instruction, &operands[0]);
	} else if (instruction->operand_count_visible == 1 && operands->type == ZYDIS_OPERAND_TYPE_MEMORY &&
		   (category == ZYDIS_CATEGORY_BINARY || category == ZYDIS_CATEGORY_LOGICAL ||
		    category == ZYDIS_CATEGORY_X87_ALU)) {
		stem = theirs;
		first = size_suffix(instruction, operands);
	}
	char *word = stem ? strstr(out->text, theirs) : NULL;
	if (!word)
		return;
	const struct hl_decoded before = *out;
	const char *rest = before.text + (word - out->text) + strcspn(word, " ");
	snprintf(word, sizeof out->text - (size_t)(word - out->text), "%s%s%s%s", stem, first, second, rest);
}

static bool decode(struct hl_disassembler *base, struct hl_bytes code, uint64_t address,
		   enum hl_code_kind kind, struct hl_decoded *out)
{
	const struct zydis *zydis = (struct zydis *)base;
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	if (ZYAN_FAILED(zydis->library.ZydisDecoderDecodeFull(&zydis->decoder, code.data, code.size,
							      &instruction, operands)))
		return false;
	/* A long nop encodes a register too, which assemblers do not write. */
	if (instruction.meta.category == ZYDIS_CATEGORY_WIDENOP)
		instruction.operand_count_visible = HL_MIN(instruction.operand_count_visible, 1);
	if (ZYAN_FAILED(zydis->library.ZydisFormatterFormatInstruction(
		    &zydis->formatter, &instruction, operands, instruction.operand_count_visible, out->text,
		    sizeof out->text - strlen("*"), address, NULL)))
		return false;
	out->size = instruction.length;
	out->flow = flow_of(&instruction);
	respell_condition(&instruction, out->text);
	drop_vector_suffix(zydis, &instruction, operands, out->text);
	if (!zydis->intel_syntax)
		respell_for_att(zydis, &instruction, operands, out);
	find_reference(zydis, &instruction, operands, address, out);
	if (out->flow == HL_FLOW_JUMP || out->flow == HL_FLOW_CALL)
		edit_branch(zydis, out);
	return true;
}

struct hl_error *hl_zydis_create(struct hl_disassembler_spec spec, struct hl_disassembler **out)
{
	static const struct {
		ZydisFormatterProperty property;
		int value;
	} style[] = {
		{ ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false },
		{ ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL, true },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_ADDR_PADDING_RELATIVE, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED },
		{ ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED },
	};
	HL_AUTO_FREE struct zydis *zydis = calloc(1, sizeof *zydis);
	HL_TRY_ALLOC(zydis);
	HL_TRY(libzydis_load(&zydis->library));
	zydis->base.decode = decode;
	zydis->intel_syntax = spec.intel_syntax;

	bool is_long = spec.machine == EM_X86_64;
	zydis->library.ZydisDecoderInit(&zydis->decoder,
					is_long ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
					is_long ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	zydis->library.ZydisFormatterInit(&zydis->formatter, spec.intel_syntax ? ZYDIS_FORMATTER_STYLE_INTEL
									       : ZYDIS_FORMATTER_STYLE_ATT);
	for (size_t i = 0; i < HL_COUNT_OF(style); i++)
		zydis->library.ZydisFormatterSetProperty(&zydis->formatter, style[i].property,
							 (ZyanUPointer)style[i].value);
	*out = &HL_TAKE(zydis)->base;
	return NULL;
}
