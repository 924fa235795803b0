/* Something to attach to. Usage: server THREADS MILLISECONDS [GROWTH]
 *
 * It starts that many threads and says "ready". It then starts up to GROWTH more, one after another, until a
 * byte arrives on its standard input. Each thread then spins for that long in serve > work. At the end it
 * prints the number of threads. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../spin.h"

static long milliseconds;
static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;

NOINLINE void work(void)
{
	inl(milliseconds);
}

NOINLINE void *serve(void *unused)
{
	pthread_rwlock_rdlock(&gate);
	work();
	return NULL;
}

NOINLINE void await_order(void)
{
	char order;
	if (read(STDIN_FILENO, &order, 1) != 1)
		exit(1);
}

int main(int argc, char **argv)
{
	long wanted = strtol(argv[1], NULL, 10);
	long most = wanted + (argc > 3 ? strtol(argv[3], NULL, 10) : 0);
	milliseconds = strtol(argv[2], NULL, 10);
	pthread_t *threads = calloc(most, sizeof *threads);
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);

	pthread_rwlock_wrlock(&gate);
	long count = 0;
	while (count < wanted)
		pthread_create(&threads[count++], &small, serve, NULL);
	puts("ready");
	fflush(stdout);
	while (count < most && !poll(&(struct pollfd){ STDIN_FILENO, POLLIN }, 1, 1))
		pthread_create(&threads[count++], &small, serve, NULL);
	await_order();
	pthread_rwlock_unlock(&gate);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%ld\n", count);
	return 0;
}
