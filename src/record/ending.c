#include "record/ending.h"

#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <sys/wait.h>

/* Passes on to the command each signal that asks us to stop. One that ignores SIGTERM would otherwise leave
 * us deaf, so the third such signal ends the wait. Returns whether the command was told to end. */
static bool await_child(struct hl_child *child, struct hl_signals *signals, bool terminates)
{
	enum { SIGNALS_TO_GIVE_UP = 3, LONGEST_WAIT_MS = 100 };
	bool was_told = false;
	for (uint64_t heeded = 0; !hl_child_poll(child) && signals->stop_count < SIGNALS_TO_GIVE_UP;) {
		if ((terminates && !was_told) || signals->stop_count > heeded) {
			hl_child_signal(child, SIGTERM);
			heeded = signals->stop_count;
			was_told = true;
		}
		poll(&(struct pollfd){ signals->fd, POLLIN }, 1, LONGEST_WAIT_MS);
		hl_signals_read(signals);
	}
	return was_told;
}

struct hl_ending hl_await_ending(struct hl_child *child, struct hl_signals *signals, bool terminates)
{
	if (!child || await_child(child, signals, terminates) || signals->stop_signal)
		return (struct hl_ending){ .signal = signals->stop_signal };
	int status = child->wait_status;
	return (struct hl_ending){ WIFEXITED(status) ? WEXITSTATUS(status) : 0,
				   WIFSIGNALED(status) ? WTERMSIG(status) : 0 };
}
