/* Burns a known amount of CPU time in the calling function, however busy the machine is. */
#pragma once

#include <time.h>

#define NOINLINE __attribute__((noinline))
/* After a call, stops it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static inline __attribute__((always_inline)) long cpu_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void inl(long ms)
{
	unsigned long value = 1;
	for (long end = cpu_ms() + ms; cpu_ms() < end;) {
		for (int i = 0; i < 300000; i++) {
			value = value * 31 + 7;
			__asm__ volatile("" : "+r"(value));
		}
	}
}
