/* hl_describe_wait(): /proc/TID/syscall gives a blocked thread's stack pointer and address without disturbing
 * it. The other registers stay unknown, so the stack is cut at a frame that needs one of them. */
#include <sys/uio.h>

#include "arch/arch.h"
#include "base/clock.h"
#include "base/file.h"
#include "perfdata/encode.h"
#include "record/perf/waits.h"

/* The line is "running", or ends in those two numbers. */
static bool read_resting_place(pid_t tid, uint64_t *sp, uint64_t *pc)
{
	HL_AUTO_FREE char *line = NULL;
	HL_OWNED(hl_error) *unreadable = hl_read_text_file(hl_proc_path(tid, "syscall").text, &line);
	uint64_t *fields[] = { pc, sp };
	for (size_t i = 0; i < HL_COUNT_OF(fields); i++) {
		char *space = line ? strrchr(line, ' ') : NULL;
		if (!space)
			return false;
		*fields[i] = strtoull(space, NULL, 16);
		*space = '\0';
	}
	return *pc;
}

static size_t position_in_mask(uint64_t mask, unsigned bit)
{
	return (size_t)__builtin_popcountll(mask & ((UINT64_C(1) << bit) - 1));
}

struct hl_error *hl_describe_wait(const struct hl_event *waiting, pid_t tid, struct hl_out *out)
{
	const struct perf_event_attr *attr = &waiting->attr;
	const struct hl_arch *arch = hl_arch_host();
	uint64_t time = hl_clock_ns(attr->clockid);
	uint64_t sp;
	uint64_t pc;
	struct hl_proc_status status;
	if (!arch || !read_resting_place(tid, &sp, &pc) || !hl_proc_status(tid, &status))
		return NULL;

	HL_AUTO_FREE uint8_t *stack = malloc(attr->sample_stack_user + 1);
	HL_TRY_ALLOC(stack);
	ssize_t stack_size = process_vm_readv(tid, &(struct iovec){ stack, attr->sample_stack_user }, 1,
					      &(struct iovec){ (void *)(uintptr_t)sp, attr->sample_stack_user }, 1, 0);
	uint64_t registers[64] = { 0 };
	registers[position_in_mask(attr->sample_regs_user, arch->sp.perf)] = sp;
	registers[position_in_mask(attr->sample_regs_user, arch->pc.perf)] = pc;
	const uint64_t chain[] = { PERF_CONTEXT_USER, pc };

	struct hl_sample_id id = { (uint32_t)status.pid, (uint32_t)tid, .time = time, .id = waiting->ids.items[0] };
	struct hl_sample sample = {
		.event = waiting,
		.misc = PERF_RECORD_MISC_USER,
		.pid = id.pid,
		.tid = id.tid,
		.time = time,
		.ip = pc,
		.id = id.id,
		.chain = { chain, NULL, attr->exclude_callchain_user ? 0 : HL_COUNT_OF(chain) },
		.user_regs = { sp > UINT32_MAX ? PERF_SAMPLE_REGS_ABI_64 : PERF_SAMPLE_REGS_ABI_32,
			       attr->sample_regs_user, registers },
		/* The largest dump leaves no room in a record for the other fields. */
		.stack = { stack, (size_t)HL_MIN(HL_MAX(stack_size, 0), HL_DEFAULT_DUMP_SIZE) },
	};
	struct hl_encoder encoder = { out, waiting, HL_HOST_BIG_ENDIAN };
	HL_TRY(hl_encode_sample(&encoder, &sample));
	hl_encode_other(&encoder, PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, (struct hl_bytes){ 0 }, &id);
	return NULL;
}
