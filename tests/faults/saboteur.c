/* Preloaded into hotline, this makes one call of the C library fail. A call is known by its site, a hash of
 * its innermost frames, which unlike a count stays the same when threads and samples vary between runs.
 *
 *	SABOTAGE_KIND	alloc, write, close, create or read; or "choppy", for short and interrupted transfers
 *	SABOTAGE_LOG	a file that gets a line for each call of that kind, or for the call that was struck
 *	SABOTAGE_SITE	the site to strike; without it, calls are only listed
 *	SABOTAGE_SKIP	how many calls from that site to spare first
 *	SABOTAGE_STAYS	if 1, every later call of the kind fails too
 *	SABOTAGE_ERRNO	the cause to give
 *	SABOTAGE_CUT	a file to truncate at that moment, while the call itself succeeds */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { OWN_FRAMES = 2, SITE_FRAMES = 7, LINE_SIZE = 1024 };

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static struct {
	const char *kind, *log, *cut;
	uint64_t site, skip;
	bool stays;
	int os_error;
} plan = { .kind = "" };

static atomic_ulong visits;
static atomic_bool has_struck;
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_inside, owes_failure, was_interrupted;

static uint64_t number(const char *name)
{
	return strtoull(getenv(name) ?: "0", NULL, 0);
}

__attribute__((constructor)) static void read_plan(void)
{
	void *frame;
	backtrace(&frame, 1);	/* its first call allocates */
	unsetenv("LD_PRELOAD"); /* the profiled command is spared */
	plan.log = getenv("SABOTAGE_LOG");
	plan.cut = getenv("SABOTAGE_CUT");
	plan.site = number("SABOTAGE_SITE");
	plan.skip = number("SABOTAGE_SKIP");
	plan.stays = number("SABOTAGE_STAYS");
	plan.os_error = (int)number("SABOTAGE_ERRNO");
	plan.kind = getenv("SABOTAGE_KIND") ?: "";
}

struct place {
	const char *file;
	uintptr_t offset;
};

static struct place place_of(void *address)
{
	struct dl_find_object found;
	if (_dl_find_object(address, &found) != 0)
		return (struct place){ "?", 0 };
	const char *file = basename(found.dlfo_link_map->l_name);
	return (struct place){ *file ? file : "hotline",
			       (uintptr_t)address - found.dlfo_link_map->l_addr - 1 };
}

static void log_call(uint64_t site, void **frames, int count)
{
	char line[LINE_SIZE];
	int size = sprintf(line, "%#llx", (unsigned long long)site);
	for (int i = 0; i < count; i++) {
		struct place place = place_of(frames[i]);
		size += sprintf(line + size, " %.64s+%#zx", place.file, (size_t)place.offset);
	}
	line[size++] = '\n';
	long fd = syscall(SYS_openat, AT_FDCWD, plan.log, O_WRONLY | O_APPEND | O_CLOEXEC);
	syscall(SYS_write, fd, line, size);
	syscall(SYS_close, fd);
}

static bool is_kind(const char *kind)
{
	return !is_inside && strcmp(plan.kind, kind) == 0;
}

/* Whether the call that is being made should fail. If so, errno is set. */
__attribute__((noinline)) static bool strikes(const char *kind)
{
	if (!is_kind(kind))
		return false;
	int earlier_errno = errno;
	bool fails = has_struck && plan.stays;
	if (!has_struck) {
		is_inside = true;
		void *frames[OWN_FRAMES + SITE_FRAMES];
		int count = backtrace(frames, OWN_FRAMES + SITE_FRAMES);
		uint64_t site = 0;
		for (int i = OWN_FRAMES; i < count; i++)
			site = (site ^ place_of(frames[i]).offset) * 0x100000001b3;
		fails = site == plan.site && visits++ == plan.skip;
		if (fails || !plan.site)
			log_call(site, frames + OWN_FRAMES, count - OWN_FRAMES);
		if (fails)
			has_struck = true;
		if (fails && plan.cut)
			fails = truncate(plan.cut, 0) != 0;
		is_inside = false;
	}
	errno = fails ? plan.os_error : earlier_errno;
	return fails;
}

void *malloc(size_t size)
{
	return strikes("alloc") ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return strikes("alloc") ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
	return size && strikes("alloc") ? NULL : __libc_realloc(block, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
	return strikes("alloc") ? NULL : __libc_memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
	*block = strikes("alloc") ? NULL : __libc_memalign(alignment, size);
	return *block ? 0 : ENOMEM;
}

/* Not standard error, which must carry the complaint, nor one of the kernel's own files. */
static bool is_on_disk(int fd)
{
	struct stat status;
	struct statfs system;
	if (fd == STDERR_FILENO || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
	    fstatfs(fd, &system) < 0)
		return false;
	return system.f_type != PROC_SUPER_MAGIC && system.f_type != SYSFS_MAGIC &&
	       system.f_type != TRACEFS_MAGIC;
}

static bool is_output(int fd)
{
	return is_on_disk(fd) && (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

/* Halves each transfer, and interrupts every other one of hotline's own. zlib and libarchive would give up,
 * as they may: the kernel does not interrupt a transfer to or from a disk. */
#define chop(fd, size) chop_for(__builtin_return_address(0), fd, size)

static bool chop_for(void *caller, int fd, size_t *size)
{
	if (!is_kind("choppy") || !is_on_disk(fd))
		return false;
	*size -= *size / 2;
	was_interrupted = !was_interrupted && strcmp(place_of(caller).file, "hotline") == 0;
	errno = was_interrupted ? EINTR : errno;
	return was_interrupted;
}

/* As on a disk that fills up, half of the bytes go through and the next call fails. */
ssize_t write(int fd, const void *data, size_t size)
{
	if (is_kind("write") && is_output(fd)) {
		bool has_failed = has_struck;
		if (owes_failure || strikes("write")) {
			owes_failure = !has_failed && size > 1;
			errno = plan.os_error;
			return owes_failure ? REAL(write)(fd, data, size / 2) : -1;
		}
	}
	return chop(fd, &size) ? -1 : REAL(write)(fd, data, size);
}

ssize_t pwrite64(int fd, const void *data, size_t size, off64_t offset)
{
	bool fails = (is_output(fd) && strikes("write")) || chop(fd, &size);
	return fails ? -1 : REAL(pwrite64)(fd, data, size, offset);
}

ssize_t sendfile64(int to, int from, off64_t *offset, size_t size)
{
	bool fails = strikes("write") || strikes("read") || chop(to, &size);
	return fails ? -1 : REAL(sendfile64)(to, from, offset, size);
}

ssize_t read(int fd, void *data, size_t size)
{
	bool fails = (is_kind("read") && is_on_disk(fd) && strikes("read")) || chop(fd, &size);
	return fails ? -1 : REAL(read)(fd, data, size);
}

ssize_t pread64(int fd, void *data, size_t size, off64_t offset)
{
	bool fails = (is_kind("read") && is_on_disk(fd) && strikes("read")) || chop(fd, &size);
	return fails ? -1 : REAL(pread64)(fd, data, size, offset);
}

/* As NFS does when the server refuses what was written: the end of the file is gone. */
static void lose_tail(int fd)
{
	struct stat status;
	if (fstat(fd, &status) != 0 || ftruncate(fd, status.st_size / 2) != 0)
		abort();
}

int close(int fd)
{
	bool fails = is_kind("close") && is_output(fd) && lseek(fd, 0, SEEK_CUR) > 0 && strikes("close");
	if (!fails)
		return REAL(close)(fd);
	lose_tail(fd);
	REAL(close)(fd);
	errno = plan.os_error;
	return -1;
}

int fdatasync(int fd)
{
	if (!strikes("close"))
		return REAL(fdatasync)(fd);
	lose_tail(fd);
	errno = plan.os_error;
	return -1;
}

int open64(const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	bool creates = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
	mode_t mode = creates ? va_arg(arguments, mode_t) : 0;
	va_end(arguments);
	return creates && strikes("create") ? -1 : REAL(open64)(path, flags, mode);
}

int mkdir(const char *path, mode_t mode)
{
	return is_kind("create") && access(path, F_OK) != 0 && strikes("create") ? -1
										 : REAL(mkdir)(path, mode);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
	return strikes("create") ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int symlink(const char *target, const char *path)
{
	return strikes("create") ? -1 : REAL(symlink)(target, path);
}

int rename(const char *from, const char *to)
{
	/* Taking back a name that was just given up needs no room, so that is spared. */
	return !has_struck && strikes("create") ? -1 : REAL(rename)(from, to);
}
