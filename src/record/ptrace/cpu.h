/* A stopped thread's registers. This is all that the ptrace sampler knows of this machine's CPU. */
#pragma once

#include "base/address.h"
#include "perfdata/sample.h"
#include "record/ptrace/calls.h"

/* Restarting a call needs its first argument, which most CPUs have overwritten with the result by the time
 * that a tracer can look. */
#ifdef __x86_64__
#define HL_PTRACE_IS_SUPPORTED true
#else
#define HL_PTRACE_IS_SUPPORTED false
#endif

enum { HL_MAX_SAMPLED_REGS = 64 };

struct hl_sampled_regs {
	uint64_t abi;
	uint64_t values[HL_MAX_SAMPLED_REGS]; /* those of the host's `unwind_regs` */
	struct hl_addr pc, sp;
};

/* All three are false if the thread has been killed. */
bool hl_cpu_sample(pid_t tid, const struct hl_restart *restart, struct hl_sampled_regs *out);
bool hl_cpu_get_call(pid_t tid, struct hl_call *out);
bool hl_cpu_set_call(pid_t tid, const struct hl_call *call);

struct hl_detour_code {
	unsigned long words[11];
};

/* See detour.h. Gives the offset of the instruction after the system call. */
size_t hl_cpu_write_detour(const struct hl_call *broken, const struct hl_call *rest,
			   struct hl_detour_code *out);
