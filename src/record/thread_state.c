#include "record/thread_state.h"

#include <fcntl.h>
#include <sys/uio.h>

#include "base/file.h"
#include "record/procfs.h"

struct line {
	char text[1024];
};

/* /proc/TID/stat would add up all the threads of the process, which takes long if they are many. */
static bool read_line(pid_t pid, pid_t tid, const char *name, struct line *out)
{
	HL_AUTO_CLOSE int fd = open(hl_proc_path(pid, "task/%d/%s", tid, name).text, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, out->text, sizeof out->text - 1);
	out->text[HL_MAX(size, 0)] = '\0';
	return size > 0;
}

/* The number that follows `skipped` spaces, in decimal or with "0x"; 0 if there is none. */
static uint64_t field(const char *text, unsigned skipped)
{
	for (; skipped && *text; text++)
		skipped -= *text == ' ';
	return strtoull(text, NULL, 0);
}

bool hl_thread_stat(pid_t pid, pid_t tid, struct hl_thread_stat *out)
{
	enum { MINOR_FAULTS = 7, MAJOR_FAULTS = 9, VSIZE = 20 }; /* counted from the state */
	struct line line;
	if (!read_line(pid, tid, "stat", &line))
		return false;
	const char *opening = strchr(line.text, '(');
	const char *closing = strrchr(line.text, ')'); /* the name may hold one too */
	if (!opening || !closing || !closing[1])
		return false;
	const char *state = closing + 2;
	*out = (struct hl_thread_stat){ .state = *state,
					.page_faults =
						field(state, MINOR_FAULTS) + field(state, MAJOR_FAULTS),
					.mapped_size = field(state, VSIZE) };
	memcpy(out->name, opening + 1, HL_MIN((size_t)(closing - opening - 1), sizeof out->name - 1));
	return true;
}

bool hl_thread_times(pid_t pid, pid_t tid, struct hl_thread_times *out)
{
	struct line line;
	bool exists = read_line(pid, tid, "schedstat", &line);
	*out = (struct hl_thread_times){ .run_ns = field(line.text, 0), .turns = field(line.text, 2) };
	return exists;
}

bool hl_thread_blocked_at(pid_t pid, pid_t tid, struct hl_addr *sp, struct hl_addr *pc)
{
	enum { ARGUMENTS = 6 };
	struct line line;
	if (!read_line(pid, tid, "syscall", &line))
		return false;
	unsigned first = line.text[0] == '-' ? 1 : 1 + ARGUMENTS; /* "-1" if it is in no system call */
	sp->v = field(line.text, first);
	pc->v = field(line.text, first + 1);
	return pc->v != 0;
}

size_t hl_thread_read(pid_t tid, struct hl_addr start, void *buffer, size_t size)
{
	struct iovec here = { buffer, size };
	struct iovec there = { (void *)(uintptr_t)start.v, size };
	ssize_t copied = process_vm_readv(tid, &here, 1, &there, 1, 0);
	return (size_t)HL_MAX(copied, 0);
}
