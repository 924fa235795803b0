#include "arch/table.h"

static const struct hl_reg_info x86_64_regs[] = {
	{ "AX", 0 },	    { "BX", 3 },	{ "CX", 2 },	    { "DX", 1 },	{ "SI", 4 },
	{ "DI", 5 },	    { "BP", 6 },	{ "SP", 7 },	    { "IP", 16 },	HL_OTHER_REG("FLAGS"),
	HL_OTHER_REG("CS"), HL_OTHER_REG("SS"), HL_OTHER_REG("DS"), HL_OTHER_REG("ES"), HL_OTHER_REG("FS"),
	HL_OTHER_REG("GS"), { "R8", 8 },	{ "R9", 9 },	    { "R10", 10 },	{ "R11", 11 },
	{ "R12", 12 },	    { "R13", 13 },	{ "R14", 14 },	    { "R15", 15 },
};

/* struct sigcontext: r8 to r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip */
static const uint8_t x86_64_sigcontext[] = { 8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16 };

const struct hl_arch hl_arch_x86_64 = {
	.name = "x86_64",
	.elf_machine = EM_X86_64,
	.word_size = 8,
	.pc = { .dwarf = 16, .perf = 8 },
	.sp = { .dwarf = 7, .perf = 7 },
	.fp = { .dwarf = 6, .perf = 6 },
	.link = { HL_NO_REG, HL_NO_REG },
	.unwind_regs = HL_LOW_BITS(9) | HL_LOW_BITS(8) << 16,
	.compat = &hl_arch_i386,
	.regs = x86_64_regs,
	.reg_count = HL_COUNT_OF(x86_64_regs),
	.return_address_mask = UINT64_MAX,
	.frame_record = { .exists = true, .saved_fp = 0, .return_address = 8, .caller_sp = 16 },
	.sigreturns[0] = {
		.code = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05", /* mov $15, %rax; syscall */
		.code_size = 9,
		.saved_at = 40,
		.saved_count = HL_COUNT_OF(x86_64_sigcontext),
		.pc_index = 16,
		.saved = x86_64_sigcontext,
	},
};

static const struct hl_reg_info i386_regs[] = {
	{ "AX", 0 },	    { "BX", 3 },	   { "CX", 1 },	       { "DX", 2 },
	{ "SI", 6 },	    { "DI", 7 },	   { "BP", 5 },	       { "SP", 4 },
	{ "IP", 8 },	    HL_OTHER_REG("FLAGS"), HL_OTHER_REG("CS"), HL_OTHER_REG("SS"),
	HL_OTHER_REG("DS"), HL_OTHER_REG("ES"),	   HL_OTHER_REG("FS"), HL_OTHER_REG("GS"),
};

/* struct sigcontext, after the segments: edi, esi, ebp, esp, ebx, edx, ecx, eax, trapno, err, eip */
static const uint8_t i386_sigcontext[] = { 7, 6, 5, 4, 3, 2, 1, 0, HL_NO_REG, HL_NO_REG, 8 };

const struct hl_arch hl_arch_i386 = {
	.name = "i386",
	.elf_machine = EM_386,
	.word_size = 4,
	.pc = { .dwarf = 8, .perf = 8 },
	.sp = { .dwarf = 4, .perf = 7 },
	.fp = { .dwarf = 5, .perf = 6 },
	.link = { HL_NO_REG, HL_NO_REG },
	.unwind_regs = HL_LOW_BITS(9),
	.regs = i386_regs,
	.reg_count = HL_COUNT_OF(i386_regs),
	.return_address_mask = UINT32_MAX,
	.frame_record = { .exists = true, .saved_fp = 0, .return_address = 4, .caller_sp = 8 },
	.sigreturns[0] = {
		.code = "\x58\xb8\x77\x00\x00\x00\xcd\x80", /* pop %eax; mov $119, %eax; int $0x80 */
		.code_size = 8,
		.saved_at = 20,
		.saved_count = HL_COUNT_OF(i386_sigcontext),
		.pc_index = 10,
		.saved = i386_sigcontext,
	},
	.sigreturns[1] = {
		.code = "\xb8\xad\x00\x00\x00\xcd\x80", /* mov $173, %eax; int $0x80 */
		.code_size = 7,
		.saved_at = 176,
		.saved_count = HL_COUNT_OF(i386_sigcontext),
		.pc_index = 10,
		.saved = i386_sigcontext,
	},
};
