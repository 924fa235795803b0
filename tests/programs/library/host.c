/* Records a command that ends with status 3, from a program with state of its own, and checks that the state
 * survives. The first argument says what the program does about its children.
 * Usage: host waits|ignores|reaps COMMAND... */
#include "check.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMAND_STATUS = 3, OTHER_CHILD_STATUS = 5 };

struct state {
	void (*handlers[NSIG])(int);
	bool is_blocked[NSIG];
	struct rlimit limits[RLIM_NLIMITS];
	int open_files, threads;
};

static pid_t host;
static volatile sig_atomic_t ticks;

static void take_state(struct state *state)
{
	memset(state, 0, sizeof *state);
	sigset_t mask;
	sigprocmask(SIG_BLOCK, NULL, &mask);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) == 0)
			state->handlers[number] = action.sa_handler;
		state->is_blocked[number] = sigismember(&mask, number) == 1;
	}
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		getrlimit(resource, &state->limits[resource]);
	state->open_files = count_entries("/proc/self/fd");
	state->threads = count_entries("/proc/self/task");
}

static void tick(int number)
{
	ticks += number == SIGALRM;
}

static void reap_all(int number)
{
	int saved = errno;
	if (getpid() != host)
		_exit(number);
	while (waitpid(-1, NULL, WNOHANG) > 0)
		;
	errno = saved;
}

/* Without SA_RESTART, so that each signal interrupts whatever the library waits in. */
static void handle(int number, void (*handler)(int))
{
	sigaction(number, &(struct sigaction){ .sa_handler = handler }, NULL);
}

static void tick_every(long microseconds)
{
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, microseconds }, { 0, microseconds } }, NULL);
}

/* One that has ended, and that only this program may reap. */
static pid_t make_other_child(void)
{
	pid_t pid = fork();
	if (pid == 0)
		_exit(OTHER_CHILD_STATUS);
	siginfo_t ended;
	CHECK(waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOWAIT) == 0);
	return pid;
}

/* A SIGINT that is the program's own, and waits until the program wants it. */
static void hold_interrupt(void)
{
	sigset_t interrupt;
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
	kill(host, SIGINT);
}

static void warn(void *context, const char *message)
{
	CHECK(getpid() == host && context == &host);
	printf("warning: %s\n", message);
}

int main(int argc, char **argv)
{
	CHECK(argc > 2);
	host = getpid();
	pid_t other_child = strcmp(argv[1], "waits") == 0 ? make_other_child() : 0;
	if (!other_child)
		handle(SIGCHLD, strcmp(argv[1], "ignores") == 0 ? SIG_IGN : reap_all);
	hold_interrupt();
	handle(SIGALRM, tick);
	CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 100, 1024 }) == 0);
	printf("before the call\n"); /* it stays in the buffer, for the recorder's process to inherit */

	struct state before, after;
	take_state(&before);
	struct hotline_command command = { .size = sizeof command, .argv = (const char *const *)argv + 2 };
	struct hotline_options options = { .size = sizeof options, .warn = warn, .warn_context = &host };
	struct hotline_outcome *outcome;
	tick_every(2000);
	SUCCEEDS(hotline_record(&command, &options, &outcome));
	tick_every(0);
	CHECK(outcome->exit_status == COMMAND_STATUS && !outcome->signal && outcome->samples);
	hotline_outcome_free(outcome);
	take_state(&after);
	CHECK(memcmp(&before, &after, sizeof before) == 0);
	CHECK(ticks > 1);

	sigset_t pending;
	CHECK(sigpending(&pending) == 0 && sigismember(&pending, SIGINT));
	int status;
	if (other_child)
		CHECK(waitpid(other_child, &status, WNOHANG) == other_child &&
		      WEXITSTATUS(status) == OTHER_CHILD_STATUS);
	CHECK(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
	return 0;
}
