#include "api/recorder_process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/text.h"

/* The recorder sends any number of warnings, and then one of the other two. */
struct message {
	enum { WARNING, FAILURE, SUCCESS } kind;
	enum hl_code code;
	int os_error;
	struct hl_recorder_result result;
	char text[2 * PATH_MAX];
};

static void send_message(int channel, struct message *message, const char *text)
{
	snprintf(message->text, sizeof message->text, "%s", text);
	TEMP_FAILURE_RETRY(send(channel, message, sizeof *message, MSG_NOSIGNAL));
}

static void send_warning(void *channel, const char *text)
{
	send_message(*(const int *)channel, &(struct message){ WARNING }, text);
}

/* The host's handlers must not run in a copy of the host. Ignored signals stay so, for the command. */
static void drop_signal_handlers(void)
{
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;
		if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			signal(number, SIG_DFL);
	}
}

static bool leads_to(const char *path, int fd)
{
	struct stat named, opened;
	return stat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
	       named.st_ino == opened.st_ino;
}

/* Closes what an exec would, or the host's pipes, sockets and locks would stay open for the whole run. The
 * output is spared, as it may be named through /dev/fd. */
static void close_private_files(int channel, const char *output)
{
	DIR *folder = opendir("/proc/self/fd");
	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		uint64_t number;
		if (!hl_parse_unsigned(entry->d_name, 10, &number))
			continue;
		int fd = (int)number;
		if (fd != channel && fd != dirfd(folder) && fcntl(fd, F_GETFD) == FD_CLOEXEC &&
		    !leads_to(output, fd))
			close(fd);
	}
	closedir(folder);
}

static _Noreturn void be_recorder(struct hl_recorder_options options, int channel, const sigset_t *host_mask)
{
	drop_signal_handlers();
	pthread_sigmask(SIG_SETMASK, host_mask, NULL);
	close_private_files(channel, options.path);

	struct hl_notifier notifier = { .warn = send_warning, .context = &channel };
	options.session.notifier = &notifier;
	struct message last = { SUCCESS };
	const struct hl_error *error = hl_recorder_run(&options, &last.result);
	if (error)
		last = (struct message){ FAILURE, error->code, error->os_error };
	send_message(channel, &last, error ? error->message : "");
	_exit(0); /* the host's exit handlers and buffered output are not ours to run or write */
}

/* The pid, or -1 with errno set. No signal is delivered to the copy before its handlers are gone. */
static pid_t fork_recorder(const struct hl_recorder_options *options, int channel)
{
	sigset_t every_signal, host_mask;
	sigfillset(&every_signal);
	pthread_sigmask(SIG_SETMASK, &every_signal, &host_mask);
	pid_t pid = fork();
	if (pid == 0)
		be_recorder(*options, channel, &host_mask);
	int os_error = errno;
	pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
	errno = os_error;
	return pid;
}

static struct hl_error *failure_in(const struct message *message)
{
	struct hl_error *error = hl_error_new(message->code, "%s", message->text);
	if (error->code == HL_OS)
		error->os_error = message->os_error;
	return error;
}

static struct hl_error *hear_out(int channel, const struct hl_notifier *notifier,
				 struct hl_recorder_result *out)
{
	struct message message;
	while (TEMP_FAILURE_RETRY(recv(channel, &message, sizeof message, 0)) == sizeof message) {
		if (message.kind != WARNING) {
			*out = message.result;
			return message.kind == FAILURE ? failure_in(&message) : NULL;
		}
		hl_warn(notifier, "%s", message.text);
	}
	return hl_error_os(EPIPE, "the recorder's process was killed");
}

struct hl_error *hl_recorder_run_apart(const struct hl_recorder_options *options,
				       struct hl_recorder_result *out)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return hl_error_os(errno, "starting the recorder");
	HL_AUTO_CLOSE int channel = ends[0];
	pid_t pid = fork_recorder(options, ends[1]);
	int os_error = errno;
	close(ends[1]);
	if (pid < 0)
		return hl_error_os(os_error, "starting the recorder");
	struct hl_error *error = hear_out(channel, options->session.notifier, out);
	TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return error;
}
