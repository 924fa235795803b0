/* The rest of a transfer runs with other arguments than the program gave, and returns only its own count. We
 * put both right when it ends. But if we have been killed by then, the program would send some bytes twice.
 *
 * So the rest is made from a few instructions that do the same, in the padding after the process's own copy
 * of the vDSO. While we live, the thread never gets past the first of them. A place is free if it holds
 * zeros, so one that an earlier recorder had to leave behind is never used again. */
#include "record/ptrace/detour.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>

#include "base/file.h"
#include "binary/kernel/running.h"
#include "record/procfs.h"
#include "record/ptrace/cpu.h"
#include "record/thread_state.h"

enum { MAX_AUXV_ENTRIES = 64 };

static const struct hl_detour_code no_code;

/* 0 if it has none. */
static uint64_t vdso_address(pid_t tid)
{
	Elf64_auxv_t entries[MAX_AUXV_ENTRIES];
	HL_AUTO_CLOSE int fd = open(hl_proc_path(tid, "auxv").text, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, entries, sizeof entries);
	for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++) {
		if (entries[i].a_type == AT_SYSINFO_EHDR)
			return entries[i].a_un.a_val;
	}
	return 0;
}

static bool holds(pid_t tid, uint64_t address, const void *bytes, size_t size)
{
	struct hl_detour_code found;
	return hl_thread_read(tid, (struct hl_addr){ address }, &found, size) == size &&
	       memcmp(&found, bytes, size) == 0;
}

static uint64_t find_free_place(pid_t tid)
{
	struct hl_bytes ours = hl_running_vdso();
	uint64_t start = vdso_address(tid);
	/* A program may have moved its vDSO, and put something else there. */
	if (!start || !ours.size || !holds(tid, start, ours.data, sizeof(Elf64_Ehdr)))
		return 0;
	uint64_t end = start + HL_ALIGN_UP(ours.size, (size_t)getpagesize());
	for (uint64_t place = end - sizeof no_code; place >= start + ours.size; place -= sizeof no_code) {
		if (holds(tid, place, &no_code, sizeof no_code))
			return place;
	}
	return 0;
}

static bool put_code(pid_t tid, uint64_t address, const struct hl_detour_code *code)
{
	for (size_t i = 0; i < HL_COUNT_OF(code->words); i++) {
		if (ptrace(PTRACE_POKETEXT, tid, (void *)(uintptr_t)(address + i * sizeof *code->words),
			   (void *)code->words[i]) < 0)
			return false;
	}
	return true;
}

uint64_t hl_detour_place(pid_t tid, const struct hl_call *broken, struct hl_call *rest)
{
	struct hl_detour_code code = { 0 };
	size_t return_offset = hl_cpu_write_detour(broken, rest, &code);
	uint64_t address = find_free_place(tid);
	if (!address || !put_code(tid, address, &code))
		return 0;
	rest->pc = address + return_offset;
	return address;
}

void hl_detour_remove(pid_t tid, uint64_t address)
{
	if (address)
		put_code(tid, address, &no_code);
}
