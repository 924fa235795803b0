/* Four workers share 40 jobs, and are no faster than one. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { WORKERS = 4, JOBS_EACH = 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int done;

/* Stands for a request to a server that takes 20 ms to answer. */
__attribute__((noinline)) void upload(void)
{
	if (usleep(20000) != 0)
		perror("upload");
}

static void *worker(void *unused)
{
	for (int i = 0; i < JOBS_EACH; i++) {
		pthread_mutex_lock(&lock);
		upload();
		done++;
		pthread_mutex_unlock(&lock);
	}
	return unused;
}

int main(void)
{
	pthread_t threads[WORKERS];
	for (int i = 0; i < WORKERS; i++)
		if (pthread_create(&threads[i], NULL, worker, NULL) != 0)
			return 1;
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	printf("%d jobs done\n", done);
	return 0;
}
