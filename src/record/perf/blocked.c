/* hl_describe_wait(): /proc/TID/syscall gives a blocked thread's stack pointer and address without disturbing
 * it. The other registers stay unknown, so the stack is cut at a frame that needs one of them. */
#include "arch/arch.h"
#include "base/clock.h"
#include "perfdata/encode.h"
#include "record/perf/waits.h"
#include "record/thread_state.h"

static size_t position_in_mask(uint64_t mask, unsigned bit)
{
	return (size_t)__builtin_popcountll(mask & ((UINT64_C(1) << bit) - 1));
}

struct hl_error *hl_describe_wait(const struct hl_event *waiting, pid_t tid, struct hl_out *out)
{
	const struct perf_event_attr *attr = &waiting->attr;
	const struct hl_arch *arch = hl_arch_host();
	uint64_t time = hl_clock_ns(attr->clockid);
	struct hl_addr sp;
	struct hl_addr pc;
	struct hl_proc_status status;
	if (!arch || !hl_proc_status(tid, &status) || !hl_thread_blocked_at(status.pid, tid, &sp, &pc))
		return NULL;

	/* The largest dump would leave no room in a record for the other fields. */
	size_t stack_size = HL_MIN(attr->sample_stack_user, HL_DEFAULT_DUMP_SIZE);
	HL_AUTO_FREE uint8_t *stack = malloc(HL_DEFAULT_DUMP_SIZE);
	HL_TRY_ALLOC(stack);
	uint64_t registers[64] = { 0 };
	registers[position_in_mask(attr->sample_regs_user, arch->sp.perf)] = sp.v;
	registers[position_in_mask(attr->sample_regs_user, arch->pc.perf)] = pc.v;
	const uint64_t chain[] = { PERF_CONTEXT_USER, pc.v };

	struct hl_sample_id id = { (uint32_t)status.pid, (uint32_t)tid, .time = time,
				   .id = waiting->ids.items[0] };
	struct hl_sample sample = {
		.event = waiting,
		.misc = PERF_RECORD_MISC_USER,
		.pid = id.pid,
		.tid = id.tid,
		.time = time,
		.ip = pc.v,
		.id = id.id,
		.chain = { chain, NULL, attr->exclude_callchain_user ? 0 : HL_COUNT_OF(chain) },
		.user_regs = { sp.v > UINT32_MAX ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32,
			       attr->sample_regs_user, registers },
		.stack = { stack, hl_thread_read(tid, sp, stack, stack_size) },
	};
	struct hl_encoder encoder = { out, waiting, HL_HOST_BIG_ENDIAN };
	HL_TRY(hl_encode_sample(&encoder, &sample));
	hl_encode_other(&encoder, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, (struct hl_bytes){ 0 },
			&id);
	return NULL;
}
