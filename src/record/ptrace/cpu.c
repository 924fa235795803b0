#include "record/ptrace/cpu.h"

#ifdef __x86_64__
#include <string.h>
#include <sys/ptrace.h>
#include <sys/user.h>

enum { CODE_SEGMENT_32_BIT = 0x23 };

bool hl_cpu_sample(pid_t tid, const struct hl_restart *restart, struct hl_sampled_regs *out)
{
	struct user_regs_struct r;
	if (ptrace(PTRACE_GETREGS, tid, NULL, &r) < 0)
		return false;
	r.rip = hl_restart_own_pc(restart, r.rip);
	*out = (struct hl_sampled_regs){
		.abi = r.cs == CODE_SEGMENT_32_BIT ? PERF_SAMPLE_REGS_ABI_32 : PERF_SAMPLE_REGS_ABI_64,
		.values = { r.rax, r.rbx, r.rcx, r.rdx, r.rsi, r.rdi, r.rbp, r.rsp, r.rip, r.r8, r.r9, r.r10,
			    r.r11, r.r12, r.r13, r.r14, r.r15 },
		.pc = { r.rip },
		.sp = { r.rsp },
	};
	return true;
}

bool hl_cpu_get_call(pid_t tid, struct hl_call *out)
{
	struct user_regs_struct r;
	if (ptrace(PTRACE_GETREGS, tid, NULL, &r) < 0)
		return false;
	if (r.cs == CODE_SEGMENT_32_BIT)
		*out = (struct hl_call){ (int32_t)r.orig_rax, (int32_t)r.rax, .is_32_bit = true };
	else
		*out = (struct hl_call){ (long)r.orig_rax,
					 (long)r.rax,
					 { r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9 } };
	out->pc = r.rip;
	return true;
}

bool hl_cpu_set_call(pid_t tid, const struct hl_call *call)
{
	struct user_regs_struct r;
	if (ptrace(PTRACE_GETREGS, tid, NULL, &r) < 0)
		return false;
	r.rip = call->pc;
	r.orig_rax = (uint64_t)call->number;
	r.rax = (uint64_t)call->result;
	if (!call->is_32_bit) {
		r.rdi = call->arguments[0];
		r.rsi = call->arguments[1];
		r.rdx = call->arguments[2];
		r.r10 = call->arguments[3];
		r.r8 = call->arguments[4];
		r.r9 = call->arguments[5];
	}
	return ptrace(PTRACE_SETREGS, tid, NULL, &r) == 0;
}

/* An instruction of two bytes, and then its operand. */
static uint8_t *put_instruction(uint8_t *at, const char *opcode, uint64_t operand, size_t operand_size)
{
	return mempcpy(mempcpy(at, opcode, 2), &operand, operand_size);
}

/* A system call keeps the flags, and every register but rax, rcx and r11. At most five arguments differ,
 * which makes 86 bytes. */
size_t hl_cpu_write_detour(const struct hl_call *broken, const struct hl_call *rest,
			   struct hl_detour_code *out)
{
	enum { SYSCALL_SIZE = 2 };
	static const char call_and_drop_error[] =
		"\x0f\x05"	/* syscall */
		"\x48\x0f\xc8"	/* bswap rax */
		"\x0f\xb6\xc8"	/* movzx ecx, al: zero unless it is an error */
		"\x48\x0f\xc8"	/* bswap rax */
		"\xe3\x05"	/* jrcxz over the next */
		"\xb8\0\0\0\0"; /* mov eax, 0 */
	static const char *const load_argument[HL_CALL_ARGUMENTS] = { "\x48\xbf", "\x48\xbe", "\x48\xba",
								      "\x49\xba", "\x49\xb8", "\x49\xb9" };
	uint8_t *at = mempcpy(out, call_and_drop_error, sizeof call_and_drop_error - 1);
	at = put_instruction(at, "\x8d\x80", (uint64_t)broken->result,
			     sizeof(uint32_t)); /* lea eax, [rax + N] */
	for (size_t i = 0; i < HL_CALL_ARGUMENTS; i++) {
		if (rest->arguments[i] != broken->arguments[i])
			at = put_instruction(at, load_argument[i], broken->arguments[i], sizeof(uint64_t));
	}
	at = put_instruction(at, "\x48\xb9", broken->pc, sizeof(uint64_t)); /* mov rcx, N */
	put_instruction(at, "\xff\xe1", 0, 0);				    /* jmp rcx */
	return SYSCALL_SIZE;
}

#else

bool hl_cpu_sample(pid_t tid, const struct hl_restart *restart, struct hl_sampled_regs *out)
{
	return false;
}

bool hl_cpu_get_call(pid_t tid, struct hl_call *out)
{
	return false;
}

bool hl_cpu_set_call(pid_t tid, const struct hl_call *call)
{
	return false;
}

size_t hl_cpu_write_detour(const struct hl_call *broken, const struct hl_call *rest,
			   struct hl_detour_code *out)
{
	return 0;
}

#endif
