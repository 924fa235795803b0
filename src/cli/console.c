#include "cli/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mishap.h"
#include "base/text.h"

/* Work that ends sooner shows no progress at all. */
#define PROGRESS_DELAY (300 * HL_NS_PER_MS)
#define PROGRESS_INTERVAL (100 * HL_NS_PER_MS)

/* There is nowhere left to report a failure to write to standard error. */
static void write_over_progress(struct hl_console *console, const char *text)
{
	fprintf(stderr, "%s%s", console->progress_is_drawn ? "\r\033[K" : "", text ?: "");
	console->progress_is_drawn = false;
}

static void print_message(struct hl_console *console, const char *label, const char *message)
{
	HL_AUTO_OUT struct hl_out line = { 0 };
	hl_out_printf(&line, "hotline: %s", label);
	hl_out_text(&line, message);
	hl_out_char(&line, '\n');
	pthread_mutex_lock(&console->lock);
	write_over_progress(console, hl_out_string(&line) ?: "hotline: out of memory\n");
	pthread_mutex_unlock(&console->lock);
}

static void show_warning(void *context, const char *message)
{
	struct hl_console *console = context;
	/* After a mishap, other complaints may only be its effects. */
	const struct hl_error *mishap = hl_mishap();
	if (!console->quiet && !(mishap && atomic_exchange(&console->has_told_mishap, true)))
		print_message(console, "warning: ", mishap ? mishap->message : message);
}

static void show_progress(void *context, const char *task, uint64_t done, uint64_t total)
{
	struct hl_console *console = context;
	HL_AUTO_OUT struct hl_out line = { 0 };
	pthread_mutex_lock(&console->lock);
	uint64_t now = console->shows_progress && !console->quiet ? hl_clock_ns(CLOCK_MONOTONIC) : 0;
	if (task && now >= console->next_progress_time) {
		console->next_progress_time = now + PROGRESS_INTERVAL;
		/* With wrapping off, a long line stays on the one row that is erased later. */
		hl_out_str(&line, "\033[?7l");
		hl_out_text(&line, task);
		if (total)
			hl_out_printf(&line, ": %.0f%%", 100 * (double)HL_MIN(done, total) / (double)total);
		hl_out_str(&line, "\033[?7h");
	}
	if (line.size || (!task && console->progress_is_drawn)) {
		write_over_progress(console, hl_out_string(&line));
		console->progress_is_drawn = line.size;
	}
	pthread_mutex_unlock(&console->lock);
}

void hl_console_init(struct hl_console *console)
{
	*console = (struct hl_console){
		.out = hl_out_to_fd(STDOUT_FILENO, "standard output"),
		.notifier = { show_warning, show_progress, console },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.next_progress_time = hl_clock_ns(CLOCK_MONOTONIC) + PROGRESS_DELAY,
		.shows_progress = isatty(STDERR_FILENO),
	};
}

static const char *pager_command(void)
{
	const char *pager = getenv("PERF_PAGER");
	if (!pager)
		pager = getenv("PAGER");
	return pager ? pager : "command -v less >/dev/null && exec less || exec cat";
}

void hl_console_page(struct hl_console *console)
{
	const char *pager = pager_command();
	int ends[2];
	if (console->no_pager || console->pager || !isatty(STDOUT_FILENO))
		return;
	show_progress(console, NULL, 0, 0);
	console->shows_progress = false;
	if (!*pager || pipe2(ends, O_CLOEXEC) < 0)
		return;

	/* Leave at once if it all fits, and keep the text on the screen. */
	setenv("LESS", "FRSX", false);
	char *argv[] = { "sh", "-c", (char *)pager, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
	if (posix_spawn(&console->pager, "/bin/sh", &actions, NULL, argv, environ) == 0) {
		console->out.fd = ends[1];
		/* Ctrl-C belongs to the pager, and we must outlive it to give the terminal back. */
		signal(SIGINT, SIG_IGN);
		signal(SIGPIPE, SIG_IGN);
	} else {
		console->pager = 0;
		close(ends[1]);
	}
	posix_spawn_file_actions_destroy(&actions);
	close(ends[0]);
}

struct hl_error *hl_console_finish(struct hl_console *console)
{
	show_progress(console, NULL, 0, 0);
	struct hl_error *error = console->out.os_error == EPIPE ? NULL : hl_out_flush(&console->out);
	if (error && error->os_error == EPIPE)
		hl_error_destroy(HL_TAKE(error));
	if (console->pager) {
		close(console->out.fd);
		TEMP_FAILURE_RETRY(waitpid(console->pager, NULL, 0));
	} else if (!error) {
		/* Closing a copy gets the file system's verdict, and leaves standard output open. */
		int copy = dup(STDOUT_FILENO);
		error = copy < 0 ? NULL : hl_close_written(&copy, console->out.name);
	}
	hl_out_deinit(&console->out);
	return error;
}

void hl_console_notice(struct hl_console *console, const char *format, ...)
{
	HL_AUTO_OUT struct hl_out message = { 0 };
	va_list arguments;
	va_start(arguments, format);
	hl_out_vprintf(&message, format, arguments);
	va_end(arguments);
	if (!console->quiet && hl_out_string(&message) && !hl_mishap())
		print_message(console, "", message.data);
}

void hl_console_error(struct hl_console *console, const struct hl_error *error)
{
	print_message(console, "", error->message);
}
