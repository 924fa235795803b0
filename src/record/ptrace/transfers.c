#include "record/ptrace/transfers.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "base/text.h"
#include "record/procfs.h"
#include "record/thread_state.h"

enum {
	MAX_TRANSFER = 0x7ffff000, /* the kernel shortens a longer one anyway */
	MEMORY_DEVICES = 1,	   /* the major number of /dev/zero and /dev/urandom */
};

/* That of the call's first argument. */
static struct hl_proc_path descriptor_path(pid_t tid, const struct hl_call *call)
{
	return hl_proc_path(tid, "fd/%d", (int)call->arguments[0]);
}

static bool reads_memory_device(pid_t tid, const struct hl_call *call)
{
	struct stat status;
	return stat(descriptor_path(tid, call).text, &status) == 0 && S_ISCHR(status.st_mode) &&
	       major(status.st_rdev) == MEMORY_DEVICES;
}

/* sendfile() to a pipe moves only what fits, stop or no stop. */
static bool sends_to_pipe(pid_t tid, const struct hl_call *call)
{
	struct stat status;
	return stat(descriptor_path(tid, call).text, &status) < 0 || S_ISFIFO(status.st_mode);
}

/* MSG_WAITALL means nothing to a socket that keeps messages apart. */
static bool waits_for_all(pid_t tid, const struct hl_call *call)
{
	char protocol[32] = "";
	if ((call->arguments[3] & (MSG_WAITALL | MSG_PEEK | MSG_ERRQUEUE)) != MSG_WAITALL)
		return false;
	getxattr(descriptor_path(tid, call).text, "system.sockprotoname", protocol, sizeof protocol - 1);
	return hl_starts_with(protocol, "TCP") || hl_equal(protocol, "UNIX-STREAM");
}

static bool shorten(struct hl_call *call, int size_argument)
{
	uint64_t size = call->arguments[size_argument];
	call->arguments[size_argument] -= (uint64_t)call->result;
	return (uint64_t)call->result < size && size <= MAX_TRANSFER;
}

/* The buffer's size is the argument after it. */
static bool advance(struct hl_call *call, int buffer_argument)
{
	call->arguments[buffer_argument] += (uint64_t)call->result;
	return shorten(call, buffer_argument + 1);
}

/* The program's list of buffers is not ours to change, so the rest goes out one buffer at a time. */
static bool advance_in_list(pid_t tid, struct hl_call *call, uint64_t list, uint64_t count, long plain_call)
{
	struct iovec buffers[IOV_MAX];
	size_t size = HL_MIN(count, IOV_MAX) * sizeof *buffers;
	if (call->result >= MAX_TRANSFER ||
	    hl_thread_read(tid, (struct hl_addr){ list }, buffers, size) != size)
		return false;
	uint64_t skipped = (uint64_t)call->result;
	for (size_t i = 0; i < size / sizeof *buffers; skipped -= buffers[i++].iov_len) {
		if (skipped >= buffers[i].iov_len)
			continue;
		call->number = plain_call;
		call->arguments[1] = (uintptr_t)buffers[i].iov_base + skipped;
		call->arguments[2] =
			HL_MIN(buffers[i].iov_len - skipped, (uint64_t)(MAX_TRANSFER - call->result));
		return true;
	}
	return false;
}

/* Its address and control data went with the first byte. With MSG_ZEROCOPY, the program counts the calls. */
static bool advance_in_message(pid_t tid, struct hl_call *call)
{
	struct msghdr message;
	uint64_t flags = call->arguments[2];
	if ((flags & (MSG_ZEROCOPY | MSG_FASTOPEN | MSG_OOB)) ||
	    hl_thread_read(tid, (struct hl_addr){ call->arguments[1] }, &message, sizeof message) !=
		    sizeof message)
		return false;
	call->arguments[3] = flags;
	call->arguments[4] = call->arguments[5] = 0;
	return advance_in_list(tid, call, (uintptr_t)message.msg_iov, message.msg_iovlen, SYS_sendto);
}

bool hl_transfer_rest(pid_t tid, const struct hl_call *call, struct hl_call *rest)
{
	/* If the kernel has wound the call back to restart it, the result is its number and no count. */
	if (call->is_32_bit || call->result <= 0 || call->result == call->number)
		return false;
	*rest = *call;
	switch (call->number) {
	case SYS_write:
	case SYS_sendto:
		return advance(rest, 1);
	case SYS_getrandom:
		return advance(rest, 0);
	case SYS_read:
		return advance(rest, 1) && reads_memory_device(tid, call);
	case SYS_recvfrom:
		return advance(rest, 1) && waits_for_all(tid, call);
	case SYS_sendfile: /* the kernel has moved the offset on */
		return shorten(rest, 3) && !sends_to_pipe(tid, call);
	case SYS_writev:
		return advance_in_list(tid, rest, call->arguments[1], call->arguments[2], SYS_write);
	case SYS_sendmsg:
		return advance_in_message(tid, rest);
	default:
		return false;
	}
}
