/* Time is kept in nanoseconds everywhere. */
#pragma once

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define HL_NS_PER_US UINT64_C(1000)
#define HL_NS_PER_MS UINT64_C(1000000)
#define HL_NS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t hl_timespec_ns(struct timespec time)
{
	return (uint64_t)time.tv_sec * HL_NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t hl_timeval_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * HL_NS_PER_SECOND + (uint64_t)time.tv_usec * HL_NS_PER_US;
}

static inline struct timespec hl_timespec_of(uint64_t ns)
{
	return (struct timespec){ (time_t)(ns / HL_NS_PER_SECOND), (long)(ns % HL_NS_PER_SECOND) };
}

static inline uint64_t hl_clock_ns(clockid_t clock)
{
	struct timespec now = { 0 };
	clock_gettime(clock, &now);
	return hl_timespec_ns(now);
}
