/* ARM, s390x and ppc64. Capstone 4 puts many branches in no group, and its details differ for each CPU and
 * release, so branches are told by their mnemonics and addresses are read from the text. */
#include <capstone/capstone.h>
#include <elf.h>
#include <fnmatch.h>
#include <stdio.h>

#include "arch/decode/backend.h"
#include "base/dynlib.h"
#include "base/text.h"

#define CAPSTONE_FUNCTIONS(X) X(cs_open) X(cs_close) X(cs_option) X(cs_malloc) X(cs_free) X(cs_disasm_iter)
HL_DYNLIB_DEFINE(libcapstone, HL_SONAME_CAPSTONE, CAPSTONE_FUNCTIONS)

enum { REGISTER_COUNT = 32 };

/* The first rule whose shell pattern matches the instruction's text decides. */
struct rule {
	const char *pattern;
	enum hl_flow flow;
	bool ends_with_address;
};

#define ARM_CONDITION "?(eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?(.w)"

static const struct rule aarch64_rules[] = {
	{ "@(b|b.??|cbz|cbnz|tbz|tbnz) *", HL_FLOW_JUMP, true },
	{ "bl *", HL_FLOW_CALL, true },
	{ "br@( |a)*", HL_FLOW_JUMP },
	{ "blr*", HL_FLOW_CALL },
	{ "ret*", HL_FLOW_RETURN },
	{ "@(adr|ldr|ldrsw) *[0-9a-f]", HL_FLOW_NEXT, true },
	{ 0 },
};

static const struct rule arm_rules[] = {
	{ "@(b" ARM_CONDITION "|cbz|cbnz) *", HL_FLOW_JUMP, true },
	{ "bl?(x)" ARM_CONDITION " *", HL_FLOW_CALL, true },
	{ "@(bx* lr|pop*pc}|ldr* pc, ?sp*)", HL_FLOW_RETURN },
	{ "@(bx*|tb[bh]*|ldr* pc,*|mov* pc,*|add* pc,*)", HL_FLOW_JUMP },
	{ 0 },
};

static const struct rule s390_rules[] = {
	{ "@(bras|brasl|jas|jasl) *", HL_FLOW_CALL, true },
	{ "@(bas|basr|bal|balr) *", HL_FLOW_CALL },
	{ "b*([a-z])r %r14", HL_FLOW_RETURN },
	{ "@(j*|brc*|brx*|c?(l)?(g)[ri]j*)", HL_FLOW_JUMP, true },
	{ "b?(n)?(e|h|l|o|he|le|lh)?(r) *", HL_FLOW_JUMP },
	{ "@(l|st|c|ex|pfd)*([a-z])rl *", HL_FLOW_NEXT, true },
	{ 0 },
};

static const struct rule ppc_rules[] = {
	{ "b*([a-z])lr?([-+])?( *)", HL_FLOW_RETURN },
	{ "b*([a-z])ctr?([-+])?( *)", HL_FLOW_JUMP },
	{ "@(bl|bla|bcl|b*([a-z])@(ctrl|lrl))?([-+])?( *)", HL_FLOW_CALL, true },
	{ "b!(perm*|cd*|rinc*|r[dhw] *)", HL_FLOW_JUMP, true },
	{ 0 },
};

static const struct cpu {
	uint16_t machine;
	cs_arch arch;
	cs_mode mode;
	const struct rule *rules;
} cpus[] = {
	{ EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, aarch64_rules },
	{ EM_ARM, CS_ARCH_ARM, CS_MODE_ARM, arm_rules },
	{ EM_S390, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, s390_rules },
	{ EM_PPC64, CS_ARCH_PPC, CS_MODE_64, ppc_rules },
};

struct capstone {
	struct hl_disassembler base;
	struct libcapstone library;
	const struct cpu *cpu;
	csh handle;
	cs_insn *instruction;
	enum hl_code_kind kind;
	uint64_t parts[REGISTER_COUNT]; /* the first part of an address that each register holds, or 0 */
};

/* Where the last operand starts in `text`, if it is a plain number. */
static char *last_number(char *text, uint64_t *out)
{
	char *space = strrchr(text, ' ');
	return space && hl_parse_unsigned(space + 1 + (space[1] == '#'), 0, out) ? space : NULL;
}

static void classify(const struct rule *rule, struct hl_decoded *out)
{
	while (rule->pattern && fnmatch(rule->pattern, out->text, FNM_EXTMATCH) != 0)
		rule++;
	out->flow = rule->flow;
	char *operand = rule->ends_with_address ? last_number(out->text, &out->reference) : NULL;
	if (operand && rule->flow != HL_FLOW_NEXT) {
		out->refers = HL_REFERS_TO_CODE;
		*operand = 0;
	} else if (operand && !strchr(out->text, '[')) {
		out->refers = HL_REFERS_TO_DATA;
	}
}

/* What follows a base register: ", #0x10", or nothing. */
static uint64_t displacement_at(const char *text)
{
	return hl_starts_with(text, ", #") ? strtoull(text + strlen(", #"), NULL, 0) : 0;
}

/* The number of the 64-bit register whose name starts at `text`, or REGISTER_COUNT. */
static size_t register_at(const char *text, char **end)
{
	unsigned long number = *text == 'x' || *text == 'w' ? strtoul(text + 1, end, 10) : REGISTER_COUNT;
	return HL_MIN(number, REGISTER_COUNT);
}

/* aarch64 builds an address in two steps: `adrp x0, #page`, then `add x1, x0, #rest` or a load from
 * `[x0, #rest]`. We trust a page only until the register is next named first, or control leaves. */
static void follow_pages(struct capstone *capstone, struct hl_decoded *out)
{
	const cs_insn *instruction = capstone->instruction;
	const char *second = strstr(instruction->op_str, ", ");
	const char *memory = strchr(instruction->op_str, '[');
	const char *base = memory					      ? memory + 1
			   : second && hl_equal(instruction->mnemonic, "add") ? second + 2
									      : "";
	char *rest = "";
	size_t source = register_at(base, &rest);
	if (source < REGISTER_COUNT && capstone->parts[source] &&
	    (*rest == ']' || hl_starts_with(rest, ", #"))) {
		out->refers = HL_REFERS_TO_DATA;
		out->reference = capstone->parts[source] + displacement_at(rest);
	}

	size_t first = register_at(instruction->op_str, &rest);
	if (out->flow == HL_FLOW_CALL || out->flow == HL_FLOW_RETURN || hl_equal(instruction->mnemonic, "b"))
		memset(capstone->parts, 0, sizeof capstone->parts);
	else if (first < REGISTER_COUNT && !(hl_equal(instruction->mnemonic, "adrp") &&
					     last_number(out->text, &capstone->parts[first])))
		capstone->parts[first] = 0;
}

/* The number of the ARM register that is an instruction's first operand, or REGISTER_COUNT. */
static size_t first_arm_register(const char *operands)
{
	static const char *const names[] = { "r0,", "r1,", "r2,", "r3,", "r4,", "r5,", "r6,",
					     "r7,", "r8,", "sb,", "sl,", "fp,", "ip,", "lr," };
	for (size_t i = 0; i < HL_COUNT_OF(names); i++)
		if (hl_starts_with(operands, names[i]))
			return i;
	return REGISTER_COUNT;
}

/* 32-bit ARM loads an address from a word after the code, `ldr r0, [pc, #distance]`. Where code may be
 * placed anywhere, that word is relative, and `add r0, pc` follows. */
static void follow_literals(struct capstone *capstone, struct hl_bytes code, struct hl_decoded *out)
{
	const cs_insn *instruction = capstone->instruction;
	size_t first = first_arm_register(instruction->op_str);
	if (first == REGISTER_COUNT)
		return;
	uint64_t pc = instruction->address + (capstone->kind == HL_CODE_THUMB ? 4 : 8);
	uint64_t *part = &capstone->parts[first];
	const char *operand = strstr(instruction->op_str, "[pc");
	if (*part && hl_starts_with(instruction->mnemonic, "add") && strstr(instruction->op_str, ", pc")) {
		out->refers = HL_REFERS_TO_DATA;
		out->reference = (uint32_t)(*part + pc);
	}
	*part = 0;
	if (operand && (hl_equal(instruction->mnemonic, "ldr") || hl_equal(instruction->mnemonic, "ldr.w"))) {
		uint64_t literal = (pc & ~UINT64_C(3)) + displacement_at(operand + strlen("[pc"));
		struct hl_cursor c = hl_cursor_over(code.data, code.size, false);
		hl_read_bytes(&c, literal - instruction->address);
		*part = hl_read_u32(&c);
	}
}

static bool decode(struct hl_disassembler *base, struct hl_bytes code, uint64_t address,
		   enum hl_code_kind kind, struct hl_decoded *out)
{
	struct capstone *capstone = (struct capstone *)base;
	cs_insn *instruction = capstone->instruction;
	if (kind != capstone->kind)
		capstone->library.cs_option(capstone->handle, CS_OPT_MODE,
					    kind == HL_CODE_THUMB ? CS_MODE_THUMB : CS_MODE_ARM);
	capstone->kind = kind;
	struct hl_bytes rest = code;
	if (!capstone->library.cs_disasm_iter(capstone->handle, &rest.data, &rest.size, &address,
					      instruction))
		return false;
	out->size = (uint8_t)instruction->size;
	snprintf(out->text, sizeof out->text, "%s%s%s", instruction->mnemonic,
		 *instruction->op_str ? " " : "", instruction->op_str);
	classify(capstone->cpu->rules, out);
	if (base->machine == EM_AARCH64)
		follow_pages(capstone, out);
	else if (base->machine == EM_ARM)
		follow_literals(capstone, code, out);
	return true;
}

static void close_capstone(struct hl_disassembler *base)
{
	struct capstone *capstone = (struct capstone *)base;
	if (capstone->instruction)
		capstone->library.cs_free(capstone->instruction, 1);
	capstone->library.cs_close(&capstone->handle);
}

struct hl_error *hl_capstone_create(struct hl_disassembler_spec spec, struct hl_disassembler **out)
{
	const struct cpu *cpu = cpus;
	while (cpu < cpus + HL_COUNT_OF(cpus) && cpu->machine != spec.machine)
		cpu++;
	if (cpu == cpus + HL_COUNT_OF(cpus))
		return hl_error_new(HL_UNSUPPORTED,
				    "there is no disassembler for ELF machine %u; --source-only needs none",
				    spec.machine);

	HL_AUTO_FREE struct capstone *capstone = calloc(1, sizeof *capstone);
	HL_TRY_ALLOC(capstone);
	HL_TRY(libcapstone_load(&capstone->library));
	/* ARM's instructions are little-endian whatever its data is. */
	cs_mode mode = cpu->mode | (cpu->arch == CS_ARCH_PPC && spec.big_endian ? CS_MODE_BIG_ENDIAN : 0);
	if (capstone->library.cs_open(cpu->arch, mode, &capstone->handle) != CS_ERR_OK)
		return hl_error_new(HL_UNSUPPORTED, "this build of Capstone cannot decode ELF machine %u",
				    spec.machine);
	capstone->base = (struct hl_disassembler){ decode, close_capstone };
	capstone->cpu = cpu;
	capstone->instruction = capstone->library.cs_malloc(capstone->handle);
	if (!capstone->instruction) {
		close_capstone(&capstone->base);
		return hl_error_nomem();
	}
	*out = &HL_TAKE(capstone)->base;
	return NULL;
}
