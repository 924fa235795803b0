#include "record/live_threads.h"

#include "base/clock.h"
#include "record/thread_state.h"

static uint64_t now(void *threads)
{
	return hl_clock_ns(((struct hl_live_threads *)threads)->clock);
}

/* This also maps any untouched page of the stack, at which the kernel's own copy stops. So one read cures
 * the later samples of a function with a large unwritten buffer. */
static size_t read_memory(void *threads, uint32_t tid, struct hl_addr start, void *buffer, size_t size)
{
	return hl_thread_read((pid_t)tid, start, buffer, size);
}

static bool run_time(void *threads, uint32_t pid, uint32_t tid, uint64_t *ns)
{
	struct hl_thread_stat stat;
	struct hl_thread_times times;
	if (!hl_thread_stat((pid_t)pid, (pid_t)tid, &stat) || stat.state != 'R' ||
	    !hl_thread_times((pid_t)pid, (pid_t)tid, &times))
		return false;
	*ns = times.run_ns;
	return true;
}

static bool pause_if_able(void *threads, uint64_t waited_ns, uint64_t ns)
{
	const struct hl_sampler *sampler = ((struct hl_live_threads *)threads)->sampler;
	if (!sampler || !sampler->can_wait(sampler, waited_ns))
		return false;
	nanosleep(&(struct timespec){ .tv_nsec = (long)ns }, NULL);
	return true;
}

struct hl_thread_access hl_live_threads_access(struct hl_live_threads *threads)
{
	return (struct hl_thread_access){ now, read_memory, run_time, pause_if_able, threads };
}
