/* Three functions of known cost, on two threads. Usage: shares FIRST_MS SECOND_MS THIRD_MS [SLEEP_MS]
 *
 *	main > first
 *	main > descend (four deep) > second
 *	helper > third, in a thread named "helper" that starts after them, and then sleeps
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "spin.h"

static volatile int last_done; /* also keeps the three from being folded into one */

NOINLINE void first(long ms)
{
	inl(ms); /* the line that first spends its time on */
	last_done = 1;
}

NOINLINE void second(long ms)
{
	inl(ms);
	last_done = 2;
}

NOINLINE void third(long ms)
{
	inl(ms);
	last_done = 3;
}

NOINLINE void descend(int depth, long ms)
{
	if (depth > 1)
		descend(depth - 1, ms);
	else
		second(ms);
	NO_TAIL_CALL();
}

NOINLINE void *helper(void *arguments)
{
	char **argv = arguments;
	pthread_setname_np(pthread_self(), "helper");
	third(strtol(argv[3], NULL, 10));
	if (argv[4])
		usleep((useconds_t)strtol(argv[4], NULL, 10) * 1000);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	first(strtol(argv[1], NULL, 10));
	descend(4, strtol(argv[2], NULL, 10));
	return pthread_create(&thread, NULL, helper, argv) || pthread_join(thread, NULL);
}
