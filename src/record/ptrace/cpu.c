#include "record/ptrace/cpu.h"

#ifdef __x86_64__
#include <sys/ptrace.h>
#include <sys/user.h>

enum { CODE_SEGMENT_32_BIT = 0x23 };

bool hl_cpu_sample(pid_t tid, struct hl_sampled_regs *out)
{
	struct user_regs_struct r;
	if (ptrace(PTRACE_GETREGS, tid, NULL, &r) < 0)
		return false;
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
	if (!call->is_32_bit) { /* we change no others */
		r.rdi = call->arguments[0];
		r.rsi = call->arguments[1];
		r.rdx = call->arguments[2];
	}
	return ptrace(PTRACE_SETREGS, tid, NULL, &r) == 0;
}

#else

bool hl_cpu_sample(pid_t tid, struct hl_sampled_regs *out)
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

#endif
