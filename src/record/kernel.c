#include "record/kernel.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/recording.h"

enum { DEFAULT_NR_OPEN = 1 << 20 };

static int linux_open(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
		      const struct hl_event_place *place)
{
	unsigned long flags = PERF_FLAG_FD_CLOEXEC | (place->is_cgroup ? PERF_FLAG_PID_CGROUP : 0);
	long fd = syscall(SYS_perf_event_open, attr, place->task, place->cpu, place->group_fd, flags);
	return fd < 0 ? -errno : (int)fd;
}

static int linux_control(const struct hl_kernel *kernel, int fd, unsigned long request, uintptr_t argument)
{
	return ioctl(fd, request, argument) < 0 ? -errno : 0;
}

const struct hl_kernel hl_linux = { .open = linux_open, .control = linux_control };

/* Removes the newest feature that `attr` uses and can do without. False if there is none left. */
static bool drop_newest_feature(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST) /* Linux 6.0 */
		attr->read_format &= ~(uint64_t)PERF_FORMAT_LOST;
	else if (attr->build_id) /* 5.12 */
		attr->build_id = 0;
	else if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) /* 5.7 */
		attr->branch_sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_HW_INDEX;
	else if (attr->ksymbol) /* 5.1 */
		attr->ksymbol = 0;
	else if (attr->inherit && (attr->sample_type & PERF_SAMPLE_READ)) /* 6.12, but costly to lose */
		attr->inherit = 0;
	else if (attr->exclude_guest) /* some PMUs cannot tell guests apart */
		attr->exclude_guest = 0;
	else
		return false;
	return true;
}

static bool may_be_too_much(int result)
{
	return result == -EINVAL || result == -EOPNOTSUPP;
}

int hl_kernel_open(const struct hl_kernel *kernel, struct perf_event_attr *attr, bool most_precise,
		   const struct hl_event_place *place)
{
	const struct perf_event_attr wanted = *attr;
	int result;
	do {
		attr->precise_ip = wanted.precise_ip;
		result = kernel->open(kernel, attr, place);
		while (may_be_too_much(result) && most_precise && attr->precise_ip) {
			attr->precise_ip--;
			result = kernel->open(kernel, attr, place);
		}
	} while (may_be_too_much(result) && drop_newest_feature(attr));
	if (result < 0)
		*attr = wanted;
	return result;
}

int hl_kernel_try(const struct hl_kernel *kernel, struct perf_event_attr attr)
{
	attr.size = sizeof attr;
	attr.disabled = 1;
	HL_AUTO_CLOSE int fd = kernel->open(kernel, &attr, &(struct hl_event_place){ 0, -1, -1 });
	return fd < 0 ? -fd : 0;
}

enum hl_kernel_access hl_kernel_access(const struct hl_kernel *kernel, int *os_error)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY };
	*os_error = hl_kernel_try(kernel, attr);
	if (!*os_error)
		return HL_ACCESS_KERNEL;
	attr.exclude_kernel = attr.exclude_hv = 1;
	int user_error = hl_kernel_try(kernel, attr);
	if (!user_error)
		return HL_ACCESS_USER;
	*os_error = user_error;
	return HL_ACCESS_NONE;
}

long hl_kernel_setting(const char *name, long if_unknown)
{
	HL_AUTO_FREE char *path = hl_format("/proc/sys/kernel/%s", name);
	HL_AUTO_FREE char *text = NULL;
	hl_error_destroy(path ? hl_read_text_file(path, &text) : NULL);
	return text ? strtol(text, NULL, 10) : if_unknown;
}

size_t hl_raise_file_limit(void)
{
	struct rlimit limit = { 0 };
	getrlimit(RLIMIT_NOFILE, &limit);
	/* Root may pass the hard limit. */
	const rlim_t choices[] = { HL_MAX(limit.rlim_max, (rlim_t)DEFAULT_NR_OPEN), limit.rlim_max };
	for (size_t i = 0; i < HL_COUNT_OF(choices); i++) {
		if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){ choices[i], choices[i] }) == 0)
			return (size_t)choices[i];
	}
	return (size_t)limit.rlim_cur;
}
