#include "record/live_threads.h"

#include "base/clock.h"
#include "record/thread_state.h"

/* A default ring holds 64 samples with their dumps, and is a quarter full at most when we wake. */
enum { SPARE_SAMPLES = 24 };
#define MAX_PATIENCE (40 * HL_NS_PER_MS)

static uint64_t now(void *clock)
{
	return hl_clock_ns(*(clockid_t *)clock);
}

/* This also maps any untouched page of the stack, at which the kernel's own copy stops. So one read cures
 * the later samples of a function with a large unwritten buffer. */
static size_t read_memory(void *clock, uint32_t tid, struct hl_addr start, void *buffer, size_t size)
{
	return hl_thread_read((pid_t)tid, start, buffer, size);
}

static bool run_time(void *clock, uint32_t pid, uint32_t tid, uint64_t *ns)
{
	struct hl_thread_stat stat;
	struct hl_thread_times times;
	if (!hl_thread_stat((pid_t)pid, (pid_t)tid, &stat) || stat.state != 'R' ||
	    !hl_thread_times((pid_t)pid, (pid_t)tid, &times))
		return false;
	*ns = times.run_ns;
	return true;
}

static void pause_for(void *clock, uint64_t ns)
{
	nanosleep(&(struct timespec){ .tv_nsec = (long)ns }, NULL);
}

struct hl_thread_access hl_live_threads(clockid_t *clock, uint64_t frequency)
{
	return (struct hl_thread_access){
		.now = now,
		.read = read_memory,
		.run_time = run_time,
		.pause = pause_for,
		.context = clock,
		.patience_ns = HL_MIN(SPARE_SAMPLES * HL_NS_PER_SECOND / HL_MAX(frequency, 1u), MAX_PATIENCE),
	};
}
