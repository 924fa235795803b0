#include "record/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 127, EXEC_POLL_MS = 10 };

/* One byte through the gate says "go". A successful exec closes it; a failed one sends back errno. */
static _Noreturn void wait_and_exec(int gate, char *const *argv, bool output_to_stderr)
{
	char go;
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) == 1) {
		if (output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		execvp(argv[0], argv);
		int os_error = errno;
		send(gate, &os_error, sizeof os_error, MSG_NOSIGNAL);
	}
	_exit(EXIT_CANNOT_RUN);
}

struct hl_error *hl_child_create(char *const *argv, bool output_to_stderr, struct hl_child **out)
{
	HL_AUTO_FREE struct hl_child *child = malloc(sizeof *child);
	HL_TRY_ALLOC(child);
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return hl_error_os(errno, "cannot run %s", argv[0]);

	/* Were SIGCHLD ignored, the kernel would reap the child and its status would be lost. */
	void (*inherited)(int) = signal(SIGCHLD, SIG_DFL);
	*child = (struct hl_child){ .pid = fork(), .program = argv[0], .gate = ends[0] };
	if (child->pid == 0) {
		signal(SIGCHLD, inherited);
		close(ends[0]);
		wait_and_exec(ends[1], argv, output_to_stderr);
	}
	int os_error = errno;
	close(ends[1]);
	if (child->pid < 0) {
		close(ends[0]);
		return hl_error_os(os_error, "cannot run %s", argv[0]);
	}
	*out = HL_TAKE(child);
	return NULL;
}

void hl_child_destroy(struct hl_child *child)
{
	if (child && child->gate >= 0) {
		close(child->gate);
		hl_child_finish(child, SIGKILL);
	}
	free(child);
}

/* A traced child stops at any signal, even before its exec, and then waits for the tracer: for us. */
static bool awaits_tracer(const struct hl_child *child)
{
	siginfo_t stop = { 0 };
	return waitid(P_PID, (id_t)child->pid, &stop, WSTOPPED | WNOHANG | WNOWAIT) == 0 &&
	       stop.si_code == CLD_TRAPPED;
}

/* The errno of a failed exec, or 0. */
static int await_exec(const struct hl_child *child)
{
	struct pollfd gate = { .fd = child->gate, .events = POLLIN };
	while (TEMP_FAILURE_RETRY(poll(&gate, 1, EXEC_POLL_MS)) == 0) {
		if (awaits_tracer(child))
			return 0;
	}
	int os_error = 0;
	return TEMP_FAILURE_RETRY(read(child->gate, &os_error, sizeof os_error)) < 0 ? errno : os_error;
}

struct hl_error *hl_child_start(struct hl_child *child)
{
	int os_error = send(child->gate, "", 1, MSG_NOSIGNAL) < 0 ? errno : await_exec(child);
	if (os_error)
		return hl_error_os(os_error, "cannot run %s", child->program);
	close(child->gate);
	child->gate = -1;
	return NULL;
}

static void reap(struct hl_child *child, int flags)
{
	pid_t reaped = TEMP_FAILURE_RETRY(waitpid(child->pid, &child->wait_status, flags));
	child->has_ended = reaped < 0 || (reaped > 0 && !WIFSTOPPED(child->wait_status));
}

bool hl_child_poll(struct hl_child *child)
{
	if (!child->has_ended)
		reap(child, WNOHANG);
	return child->has_ended;
}

void hl_child_signal(struct hl_child *child, int signal)
{
	if (child->has_ended)
		return;
	kill(child->pid, signal);
	kill(child->pid, SIGCONT); /* a stopped process would never act on it */
}

void hl_child_finish(struct hl_child *child, int signal)
{
	if (signal)
		hl_child_signal(child, signal);
	while (!child->has_ended)
		reap(child, 0);
}
