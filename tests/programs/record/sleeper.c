/* Waits in known ways: once for long, often for a moment, and in one thread for ever. It prints how many
 * nanoseconds the first two took. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "../spin.h"

static long long now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

NOINLINE void *sleep_for_ever(void *unused)
{
	for (;;)
		pause();
}

NOINLINE long long sleep_once(void)
{
	long long start = now_ns();
	usleep(800000);
	return now_ns() - start;
}

NOINLINE long long sleep_often(void)
{
	long long start = now_ns();
	for (int i = 0; i < 200; i++)
		usleep(400);
	return now_ns() - start;
}

NOINLINE void compute(void)
{
	inl(100);
}

int main(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, sleep_for_ever, NULL);
	printf("%lld\n", sleep_once());
	printf("%lld\n", sleep_often());
	compute();
	return 0;
}
