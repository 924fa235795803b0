/* Records two commands at once, from two threads. Each waits for the end of a pipe that this program closes
 * while they run, so neither would end if a recorder's process kept its copy open. */
#include "check.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

struct job {
	const char *output, *script;
	int exit_status;
};

static void *record(void *argument)
{
	const struct job *job = argument;
	const char *argv[] = { "sh", "-c", job->script, NULL };
	struct hotline_command command = { .size = sizeof command, .argv = argv, .output = job->output };
	struct hotline_outcome *outcome;
	SUCCEEDS(hotline_record(&command, NULL, &outcome));
	CHECK(outcome->exit_status == job->exit_status);
	hotline_outcome_free(outcome);
	return NULL;
}

int main(void)
{
	int input[2], output[2];
	CHECK(pipe2(input, O_CLOEXEC) == 0 && pipe2(output, O_CLOEXEC) == 0);
	dup2(input[0], STDIN_FILENO);
	dup2(output[1], STDOUT_FILENO);

	struct job jobs[] = { { "first.data", "echo; cat; exit 1", 1 },
			      { "second.data", "echo; cat; exit 2", 2 } };
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		CHECK(pthread_create(&threads[i], NULL, record, &jobs[i]) == 0);
	char has_started;
	for (int i = 0; i < 2; i++)
		CHECK(read(output[0], &has_started, 1) == 1);
	close(input[1]);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
