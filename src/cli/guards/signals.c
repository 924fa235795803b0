#include "cli/guards/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/mishap.h"

#define WHAT_HAPPENED " was truncated, or could not be read, while it was in use"

enum { LINE_SIZE = PATH_MAX + 128 };

/* A signal handler has no other way to reach these. */
static atomic_bool is_tolerated, has_lost;
static char message[LINE_SIZE + sizeof WHAT_HAPPENED];
static const struct hl_error loss = { .code = HL_OS, .os_error = EIO, .message = message };

/* A byte at a time, since the handler may not use stdio, and this happens once. */
static bool read_line(int fd, char line[LINE_SIZE])
{
	size_t size = 0;
	char byte = 0;
	while (read(fd, &byte, 1) == 1 && byte != '\n')
		if (size + 1 < LINE_SIZE)
			line[size++] = byte;
	line[size] = '\0';
	return size;
}

/* The result may point into `line`. */
static const char *file_mapped_at(uintptr_t address, char line[LINE_SIZE])
{
	HL_AUTO_CLOSE int maps = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	while (read_line(maps, line)) {
		char *rest;
		if (strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, &rest, 16))
			return strchr(rest, '/');
	}
	return NULL;
}

static void replace_lost_page(int signal_number, siginfo_t *info, void *context)
{
	int earlier_errno = errno;
	size_t page_size = (size_t)getpagesize();
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
	if (info->si_code == BUS_ADRERR && !atomic_exchange(&has_lost, true)) {
		char line[LINE_SIZE];
		memcpy(stpcpy(message, file_mapped_at((uintptr_t)page, line) ?: "a mapped file"),
		       WHAT_HAPPENED, sizeof WHAT_HAPPENED);
		if (!is_tolerated)
			hl_mishap_report(&loss);
	}
	/* Whatever reads a mapped file takes it for untrusted input, so zeros do it no harm. */
	if (info->si_code != BUS_ADRERR ||
	    mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
		    MAP_FAILED) {
		signal(signal_number, SIG_DFL);
		raise(signal_number);
	}
	errno = earlier_errno;
}

static void do_nothing(int signal_number)
{
}

void hl_guard_against_signals(void)
{
	sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO },
		  NULL);
	/* Unlike a handler, SIG_IGN would outlast exec. */
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);
}

void hl_tolerate_lost_pages(void)
{
	is_tolerated = true;
}

const struct hl_error *hl_lost_pages(void)
{
	return has_lost ? &loss : NULL;
}
