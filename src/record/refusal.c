#include "record/refusal.h"

#include <errno.h>
#include <limits.h>
#include <sys/prctl.h>

#include "base/text.h"
#include "perfdata/recording.h"

#define LOWER_PARANOID(level) "run as root, or: sudo sysctl kernel.perf_event_paranoid=" #level

enum { PARANOID_UNKNOWN = INT_MIN };

static long paranoid(void)
{
	return hl_kernel_setting("perf_event_paranoid", PARANOID_UNKNOWN);
}

const char *hl_refusal_of_everything(int os_error)
{
	if (os_error == EMFILE || os_error == ENFILE)
		return "there are too many open files; raise the limit with `ulimit -n`";
	if (os_error == EACCES && paranoid() > 2)
		return "kernel.perf_event_paranoid is above 2, which forbids perf events; " LOWER_PARANOID(2);
	if (prctl(PR_GET_SECCOMP) > 0)
		return "a seccomp filter forbids perf events; in a container, start it with --cap-add "
		       "PERFMON";
	if (os_error == EACCES || os_error == EPERM)
		return "a security module such as SELinux forbids perf events; see the system's audit log";
	return "this kernel has no perf events; use one built with CONFIG_PERF_EVENTS";
}

static const char *why_forbidden(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
				 const struct hl_event_place *place)
{
	int os_error;
	enum hl_kernel_access access = hl_kernel_access(kernel, &os_error);
	if (access == HL_ACCESS_NONE)
		return hl_refusal_of_everything(os_error);
	if ((place->task == -1 || place->is_cgroup) && paranoid() > 0)
		return "watching whole CPUs needs kernel.perf_event_paranoid at 0 or less; " LOWER_PARANOID(
			0);
	if (!attr->exclude_kernel && access == HL_ACCESS_USER)
		return "watching the kernel needs kernel.perf_event_paranoid at 1 or less; " LOWER_PARANOID(
			1);
	if (place->task > 0 && !hl_kernel_try(kernel, *attr))
		return "the process belongs to another user, or has changed its privileges; run as root";
	if (attr->type == PERF_TYPE_TRACEPOINT && paranoid() > -1)
		return "a tracepoint's fields need kernel.perf_event_paranoid at -1; " LOWER_PARANOID(-1);
	return "it needs more privileges than this user has; run as root";
}

static bool is_cpu_counter(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE ||
	       attr->type == PERF_TYPE_RAW;
}

static const char *why_unknown(const struct hl_kernel *kernel, const struct perf_event_attr *attr)
{
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE, .exclude_kernel = 1 };
	if (is_cpu_counter(attr) && hl_kernel_try(kernel, cycles))
		return "this machine has no hardware counters, as is usual in a virtual machine; use -e "
		       "cpu-clock";
	return "this machine does not have it; `hotline list` shows the events that it has";
}

/* Finds the part of the request at fault by leaving it out. */
static const char *why_invalid(const struct hl_kernel *kernel, const struct perf_event_attr *attr,
			       const struct hl_event_place *place)
{
	if (attr->freq && attr->sample_freq > (uint64_t)hl_kernel_setting("perf_event_max_sample_rate", -1))
		return "the frequency is above kernel.perf_event_max_sample_rate; use -F max";

	struct perf_event_attr less = *attr;
	if (place->group_fd >= 0 && !hl_kernel_try(kernel, less))
		return "its group needs more counters than the CPU has, or mixes devices; split the group";
	less.sample_type &= ~(uint64_t)PERF_SAMPLE_BRANCH_STACK;
	less.branch_sample_type = 0;
	if (attr->branch_sample_type && !hl_kernel_try(kernel, less))
		return "branch records need a hardware event and a CPU that keeps them; drop -b, -j or lbr";
	less.precise_ip = 0;
	if (attr->precise_ip && !hl_kernel_try(kernel, less))
		return "it cannot be that precise; drop a `p` modifier, or use `P`";
	less.context_switch = less.cgroup = 0;
	less.sample_type &= ~(uint64_t)PERF_SAMPLE_CGROUP;
	if ((attr->context_switch || (attr->sample_type & PERF_SAMPLE_CGROUP)) &&
	    !hl_kernel_try(kernel, less))
		return "this kernel is too old for switch or cgroup records";
	less = (struct perf_event_attr){ .type = attr->type, .config = attr->config };
	if (attr->sample_period && !hl_kernel_try(kernel, less))
		return "it can be counted, but not sampled in this way; try `hotline stat`, or -e cpu-clock";
	return "the kernel does not accept these settings; -v shows them";
}

static const char *why(const struct hl_kernel *kernel, int os_error, const struct perf_event_attr *attr,
		       const struct hl_event_place *place)
{
	switch (os_error) {
	case EACCES:
	case EPERM:
		return why_forbidden(kernel, attr, place);
	case ENOSYS:
	case EMFILE:
	case ENFILE:
		return hl_refusal_of_everything(os_error);
	case ENOENT:
	case ENXIO:
		return place->is_cgroup && !hl_kernel_try(kernel, *attr)
			       ? "that cgroup's hierarchy has no perf_event controller"
			       : why_unknown(kernel, attr);
	case ENODEV:
		return "the CPU is offline, or lacks a feature that the event needs";
	case ESRCH:
		return "the process has ended";
	case EBUSY:
		return "another program has the counters to itself";
	case ENOSPC:
		return "the CPU has no free counter or breakpoint register for it";
	case EOVERFLOW:
		return "max-stack is above kernel.perf_event_max_stack";
	case EINVAL:
	case EOPNOTSUPP:
	case E2BIG:
		return why_invalid(kernel, attr, place);
	default:
		return strerror(os_error);
	}
}

struct hl_error *hl_refusal_explain(const struct hl_kernel *kernel, int os_error, const char *event_name,
				    const struct perf_event_attr *attr, const struct hl_event_place *place)
{
	struct hl_error *error = hl_error_new(HL_OS, "cannot open the event %s: %s", event_name,
					      why(kernel, os_error, attr, place));
	if (error->code == HL_OS)
		error->os_error = os_error;
	return error;
}

struct hl_error *hl_refusal_of_filter(const char *filter, const char *event_name)
{
	return hl_error_new(HL_USAGE,
			    "the kernel refuses the filter '%s' for %s; check its syntax and fields", filter,
			    event_name);
}
