/* The program's standard output and error: results, the pager, messages and progress. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

#include "base/notify.h"
#include "base/out.h"

struct hl_console {
	struct hl_out out;	     /* standard output; flushed when the command returns */
	struct hl_notifier notifier; /* for the library; safe from any thread */
	bool quiet;		     /* drop notices, warnings and progress */
	bool no_pager;

	/* private */
	pthread_mutex_t lock;
	pid_t pager;
	uint64_t next_progress_time;
	bool shows_progress, progress_is_drawn;
	atomic_bool has_told_mishap;
};

/* `console` must not move afterwards. */
void hl_console_init(struct hl_console *console);
/* Flushes the output and waits for the pager. A reader that has gone away is no error. */
struct hl_error *hl_console_finish(struct hl_console *console) HL_MUST_USE;

/* On a terminal, sends the output through $PAGER from here on. Call it once the slow work is done, as it
 * ends the progress display. */
void hl_console_page(struct hl_console *console);
/* One line on standard error, escaped, unless the console is quiet. */
void hl_console_notice(struct hl_console *console, const char *format, ...) HL_PRINTF(2, 3);
void hl_console_error(struct hl_console *console, const struct hl_error *error);
