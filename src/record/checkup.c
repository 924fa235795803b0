#include "record/checkup.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/images.h"
#include "binary/kernel/kallsyms.h"
#include "binary/store.h"
#include "perfdata/recording.h"
#include "record/events/tracefs.h"
#include "record/perf/rings.h"
#include "record/refusal.h"

#define PARANOID(level) "sudo sysctl kernel.perf_event_paranoid=" #level

struct doctor {
	struct hl_checkup *checkup;
	const struct hl_kernel *kernel;
	enum hl_kernel_access access;
	int refusal; /* why the access is no wider */
	const char *store;
	const char *topic; /* of the check under way */
};

void hl_checkup_deinit(struct hl_checkup *checkup)
{
	hl_vec_deinit(&checkup->results);
	hl_arena_deinit(&checkup->arena);
}

#define TEXT(...) hl_arena_printf(&doctor->checkup->arena, __VA_ARGS__)

static struct hl_error *found(struct doctor *doctor, bool is_limited, const char *fact, const char *cure)
{
	HL_TRY_ALLOC(fact && hl_vec_push(&doctor->checkup->results,
					 (struct hl_check_result){ doctor->topic, is_limited, fact, cure }));
	return NULL;
}

static struct hl_error *fine(struct doctor *doctor, const char *fact)
{
	return found(doctor, false, fact, NULL);
}

static struct hl_error *limited(struct doctor *doctor, const char *fact, const char *cure)
{
	return found(doctor, true, fact, cure);
}

static bool has_capability(unsigned capability)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3] = { 0 };
	return syscall(SYS_capget, &header, data) == 0 &&
	       (data[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

static struct perf_event_attr user_event(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr){ .type = type,
					 .size = sizeof(struct perf_event_attr),
					 .config = config,
					 .disabled = 1,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };
}

static struct hl_error *check_events(struct doctor *doctor)
{
	if (doctor->access != HL_ACCESS_NONE)
		return fine(doctor, "allowed");
	return limited(
		doctor,
		TEXT("`record` falls back to ptrace, as %s", hl_refusal_of_everything(doctor->refusal)),
		NULL);
}

static struct hl_error *check_counters(struct doctor *doctor)
{
	if (hl_kernel_try(doctor->kernel, user_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES)))
		return limited(doctor,
			       "none, so `record` samples cpu-clock; a virtual machine needs its host to "
			       "pass the PMU through",
			       NULL);
	return fine(doctor, "cycles can be counted");
}

static struct hl_error *check_kernel_samples(struct doctor *doctor)
{
	if (doctor->access == HL_ACCESS_KERNEL)
		return fine(doctor, "allowed");
	return limited(doctor, "time in the kernel is not seen, and --off-cpu falls back to ptrace",
		       PARANOID(1));
}

static struct hl_error *check_whole_machine(struct doctor *doctor)
{
	struct perf_event_attr attr = user_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	HL_AUTO_CLOSE int fd = doctor->kernel->open(doctor->kernel, &attr,
						    &(struct hl_event_place){ -1, sched_getcpu(), -1 });
	return fd >= 0 ? fine(doctor, "-a, -C and -G are allowed")
		       : limited(doctor, "-a, -C and -G are refused", PARANOID(0));
}

static struct hl_error *check_deferred_chains(struct doctor *doctor)
{
	struct perf_event_attr attr = user_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	hl_attr_set_flag(&attr, HL_ATTR_DEFER_CALLCHAIN, true);
	if (hl_kernel_try(doctor->kernel, attr))
		return limited(doctor, "--call-graph fp,defer needs Linux 6.19", NULL);
	return fine(doctor, "--call-graph fp,defer works");
}

static struct hl_error *check_rate(struct doctor *doctor)
{
	long most = hl_kernel_setting("perf_event_max_sample_rate", HL_DEFAULT_FREQUENCY);
	if (most >= HL_DEFAULT_FREQUENCY)
		return fine(doctor, TEXT("up to %ld Hz", most));
	return limited(doctor, TEXT("only %ld Hz, which is below the default", most),
		       "sudo sysctl kernel.perf_event_max_sample_rate=10000");
}

/* Each user has an allowance for each CPU, and beyond that each process has its own limit. */
static struct hl_error *check_locked_memory(struct doctor *doctor)
{
	struct rlimit limit = { 0 };
	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (limit.rlim_cur == RLIM_INFINITY || has_capability(CAP_IPC_LOCK) ||
	    hl_kernel_setting("perf_event_paranoid", 0) < 0)
		return fine(doctor, "no limit on buffers");
	long allowed_kib = hl_kernel_setting("perf_event_mlock_kb", 0) +
			   (long)(limit.rlim_cur >> 10) / sysconf(_SC_NPROCESSORS_ONLN);
	long wanted_kib = (long)(hl_rings_usual_size() >> 10);
	if (allowed_kib >= wanted_kib)
		return fine(doctor, TEXT("%ld KiB for each CPU", allowed_kib));
	return limited(doctor,
		       TEXT("%ld KiB for each CPU, so buffers shrink and samples may be lost", allowed_kib),
		       TEXT("sudo sysctl kernel.perf_event_mlock_kb=%ld", wanted_kib));
}

static struct hl_error *check_kernel_names(struct doctor *doctor)
{
	HL_OWNED(hl_kallsyms) *kallsyms = NULL;
	HL_OWNED(hl_error) *error = hl_kallsyms_read(HL_PROC_KALLSYMS, &kallsyms);
	if (error)
		return limited(doctor, TEXT("%s", error->message), NULL);
	if (hl_kallsyms_is_hidden(kallsyms))
		return limited(doctor, HL_PROC_KALLSYMS " hides its addresses",
			       PARANOID(1) " kernel.kptr_restrict=0");
	return fine(doctor, "from " HL_PROC_KALLSYMS);
}

static struct hl_error *check_probes(struct doctor *doctor, const char *tracefs, const char *file,
				     const char *kernel_option)
{
	const char *path = TEXT("%s/%s", tracefs, file);
	HL_TRY_ALLOC(path);
	if (access(path, W_OK) == 0)
		return fine(doctor, "can be added");
	if (errno == ENOENT)
		return limited(doctor, TEXT("this kernel was built without %s", kernel_option), NULL);
	return limited(doctor, TEXT("%s cannot be written", path), "sudo hotline probe ...");
}

static struct hl_error *check_tracing(struct doctor *doctor)
{
	HL_AUTO_FREE char *tracefs = NULL;
	HL_OWNED(hl_error) *error = hl_tracefs_find(&tracefs);
	if (error)
		return limited(doctor, TEXT("no tracepoints and no probes: %s", error->message), NULL);
	if (geteuid() && !has_capability(CAP_PERFMON) && hl_kernel_setting("perf_event_paranoid", 0) >= 0)
		HL_TRY(limited(doctor, "their fields cannot be recorded", PARANOID(-1)));
	else
		HL_TRY(fine(doctor, TEXT("in %s", tracefs)));
	doctor->topic = "probes in programs";
	HL_TRY(check_probes(doctor, tracefs, "uprobe_events", "CONFIG_UPROBE_EVENTS"));
	doctor->topic = "probes in the kernel";
	return check_probes(doctor, tracefs, "kprobe_events", "CONFIG_KPROBE_EVENTS");
}

static struct hl_error *check_ptrace(struct doctor *doctor)
{
	enum { ANY_PROCESS, ONLY_CHILDREN, ONLY_ROOT, NEVER };
	long scope = hl_kernel_setting("yama/ptrace_scope", ANY_PROCESS);
	if (scope >= NEVER)
		return limited(doctor, "forbidden until the next boot by kernel.yama.ptrace_scope", NULL);
	if (scope == ANY_PROCESS || has_capability(CAP_SYS_PTRACE))
		return fine(doctor, "-p can read a process's deep stacks, and sample it without perf events");
	return limited(doctor,
		       scope == ONLY_CHILDREN
			       ? "with -p, deep stacks are cut and there is no sampling without perf events"
			       : "deep stacks are cut, and there is no sampling without perf events",
		       "sudo sysctl kernel.yama.ptrace_scope=0");
}

static struct hl_error *check_containers(struct doctor *doctor)
{
	const ino_t hosts_namespace = 0xeffffffc; /* the kernel's fixed number for the first one */
	struct stat pids;
	if (stat("/proc/self/ns/pid", &pids) == 0 && pids.st_ino != hosts_namespace)
		return limited(doctor,
			       "this is a container: only its own processes are seen, and settings belong to "
			       "its host",
			       "docker run --pid=host --cap-add PERFMON --cap-add SYS_PTRACE ...");
	if (has_capability(CAP_SYS_PTRACE))
		return fine(doctor, "the files of any container can be read");
	return limited(doctor, "other users' processes, and so most containers, cannot be recorded",
		       "sudo hotline record -p PID");
}

/* The C library stands for the system's binaries. */
static struct hl_error *check_debug_files(struct doctor *doctor)
{
	Dl_info library;
	if (!dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library))
		return NULL;
	HL_OWNED(hl_images) *images = NULL;
	struct hl_image *image = NULL;
	HL_TRY(hl_images_create(&(struct hl_images_options){ .store = doctor->store, .offline = true },
				&images));
	HL_TRY(hl_images_open(images, library.dli_fname, &image));
	const char *servers = getenv("DEBUGINFOD_URLS");
	if (hl_image_dwarf(image))
		return fine(doctor, TEXT("installed for %s", library.dli_fname));
	if (servers && *servers)
		return fine(doctor, TEXT("will be asked for from %s", servers));
	return limited(doctor,
		       TEXT("none for %s, so it has no lines and fewer names; DEBUGINFOD_URLS is not set",
			    library.dli_fname),
		       "sudo apt install libc6-dbg");
}

static struct hl_error *check_store(struct doctor *doctor)
{
	static const char other_store[] = "hotline --buildid-dir FOLDER record ...";
	HL_OWNED(hl_store) *store = NULL;
	HL_OWNED(hl_error) *error = hl_store_create(doctor->store, &store);
	if (error)
		return limited(doctor, TEXT("%s", error->message), other_store);
	const char *folder = hl_store_directory(store);
	char *existing = TEXT("%s", folder);
	HL_TRY_ALLOC(existing);
	while (access(existing, F_OK) != 0 && errno == ENOENT && !hl_equal(existing, "."))
		existing = dirname(existing);
	if (access(existing, W_OK | X_OK) == 0)
		return fine(doctor, TEXT("recorded binaries are kept in %s", folder));
	return limited(doctor, TEXT("%s cannot be written, so a rebuilt binary loses its names", folder),
		       other_store);
}

static const struct check {
	const char *topic;
	struct hl_error *(*run)(struct doctor *doctor);
	bool needs_events;
} checks[] = {
	{ "perf events", check_events },
	{ "hardware counters", check_counters, true },
	{ "kernel samples", check_kernel_samples, true },
	{ "whole machine", check_whole_machine, true },
	{ "deferred stacks", check_deferred_chains, true },
	{ "sampling rate", check_rate, true },
	{ "locked memory", check_locked_memory, true },
	{ "kernel names", check_kernel_names },
	{ "tracepoints", check_tracing },
	{ "ptrace", check_ptrace },
	{ "containers", check_containers },
	{ "debug files", check_debug_files },
	{ "store", check_store },
};

struct hl_error *hl_checkup_run(const struct hl_kernel *kernel, const char *store, struct hl_checkup *out)
{
	struct doctor doctor = { .checkup = out, .kernel = kernel, .store = store };
	doctor.access = hl_kernel_access(kernel, &doctor.refusal);
	for (const struct check *check = checks; check < checks + HL_COUNT_OF(checks); check++) {
		doctor.topic = check->topic;
		if (!check->needs_events || doctor.access != HL_ACCESS_NONE)
			HL_TRY(check->run(&doctor));
	}
	return NULL;
}
