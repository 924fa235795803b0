#include "record/signals.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

struct blocked_signals {
	struct hl_signals public;
	sigset_t previous_mask;
};

static bool is_ignored(int signal)
{
	struct sigaction action;
	return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

struct hl_error *hl_signals_create(struct hl_signals **out)
{
	static const int caught[] = { SIGINT, SIGTERM, SIGCHLD, SIGUSR2, SIGPIPE, SIGXFSZ };
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < HL_COUNT_OF(caught); i++)
		sigaddset(&set, caught[i]);
	if (!is_ignored(SIGHUP)) /* as it is under nohup */
		sigaddset(&set, SIGHUP);

	HL_AUTO_FREE struct blocked_signals *signals = calloc(1, sizeof *signals);
	HL_TRY_ALLOC(signals);
	signals->public.fd = signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
	if (signals->public.fd < 0)
		return hl_error_os(errno, "catching signals");
	pthread_sigmask(SIG_BLOCK, &set, &signals->previous_mask);
	*out = &HL_TAKE(signals)->public;
	return NULL;
}

void hl_signals_destroy(struct hl_signals *signals)
{
	if (!signals)
		return;
	hl_signals_read(signals); /* or those pending would strike now */
	pthread_sigmask(SIG_SETMASK, &((struct blocked_signals *)signals)->previous_mask, NULL);
	close(signals->fd);
	free(signals);
}

void hl_signals_read(struct hl_signals *signals)
{
	for (struct signalfd_siginfo info; read(signals->fd, &info, sizeof info) > 0;) {
		int signal = (int)info.ssi_signo;
		if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP) {
			signals->stop_signal = signal;
			signals->stop_count++;
		}
		signals->got_usr2 |= signal == SIGUSR2;
	}
}
