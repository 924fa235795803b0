#include "record/host.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "base/file.h"
#include "record/events/pmu.h"

static struct hl_error *describe_cpu(struct hl_recording *recording)
{
	/* Only the first CPU's part: the kernel takes its time over each. */
	char text[1024] = "";
	HL_AUTO_CLOSE int fd = open("/proc/cpuinfo", O_RDONLY | O_CLOEXEC);
	const char *line = fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strstr(text, "model name") : NULL;
	const char *name = line ? strstr(line, ": ") : NULL;
	if (name) {
		name += strlen(": ");
		HL_TRY_ALLOC(recording->cpu_description =
				     hl_arena_copy(&recording->arena, name, strcspn(name, "\n")));
	}
	recording->cpus_available = (uint32_t)sysconf(_SC_NPROCESSORS_CONF);
	recording->cpus_online = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN);
	return NULL;
}

static struct hl_error *describe_pmus(struct hl_recording *recording)
{
	HL_AUTO_VEC struct hl_pmus pmus = { 0 };
	HL_TRY(hl_pmus_read(NULL, &recording->arena, &pmus));
	hl_vec_foreach (pmu, &pmus.all)
		HL_TRY_ALLOC(hl_vec_push(&recording->pmus, (struct hl_pmu){ pmu->type, pmu->name }));
	return NULL;
}

struct hl_error *hl_host_describe(struct hl_recording *recording, clockid_t clock)
{
	struct utsname system;
	uname(&system);
	HL_TRY_ALLOC(recording->arch = hl_arena_strdup(&recording->arena, system.machine));
	HL_TRY_ALLOC(recording->hostname = hl_arena_strdup(&recording->arena, system.nodename));
	HL_TRY_ALLOC(recording->os_release = hl_arena_strdup(&recording->arena, system.release));
	recording->big_endian = HL_HOST_BIG_ENDIAN;
	recording->tool_version = "hotline " HL_VERSION;
	recording->memory_kib = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)(getpagesize() >> 10);
	recording->clock = (struct hl_clock_reference){ (uint32_t)clock, hl_clock_ns(CLOCK_REALTIME),
							hl_clock_ns(clock) };
	HL_TRY(describe_cpu(recording));
	return describe_pmus(recording);
}
