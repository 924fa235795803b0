/* Runs generated x86-64 code, always at one address. Usage: jit map|dump NAME:MILLISECONDS...
 *
 * Each piece is announced in a perf map or a jitdump, and then runs for its time. */
#define _GNU_SOURCE
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "spin.h"

/* mov ecx, 0x100000; again: dec ecx; jnz again; ret */
static const char loop[] = "\xb9\x00\x00\x10\x00\xff\xc9\x75\xfc\xc3";

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* The link tells whoever cleans up where the map is. */
static FILE *open_map(void)
{
	char path[64];
	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	return symlink(path, "perf.map") == 0 ? fopen(path, "w") : NULL;
}

static FILE *open_dump(void)
{
	char path[64];
	snprintf(path, sizeof path, "jit-%d.dump", getpid());
	FILE *dump = fopen(path, "w+");
	struct {
		uint32_t magic, version, size, machine, padding, pid;
		uint64_t time, flags;
	} header = { 0x4a695444, 1, sizeof header, EM_X86_64, 0, getpid(), now_ns(), 0 };
	fwrite(&header, sizeof header, 1, dump);
	fflush(dump);
	/* Profilers learn of the file from this mapping. */
	mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0);
	return dump;
}

static void write_load(FILE *dump, uintptr_t code, const char *name, int index)
{
	struct {
		uint32_t kind, size;
		uint64_t time;
		uint32_t pid, tid;
		uint64_t address, code_address, code_size, index;
	} load = { 0, sizeof load, now_ns(), getpid(), gettid(), code, code, sizeof loop, index };
	load.size += strlen(name) + 1 + sizeof loop;
	fwrite(&load, sizeof load, 1, dump);
	fwrite(name, strlen(name) + 1, 1, dump);
	fwrite(loop, sizeof loop, 1, dump);
}

int main(int argc, char **argv)
{
	int is_map = strcmp(argv[1], "map") == 0;
	FILE *file = is_map ? open_map() : open_dump();
	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 2; i < argc; i++) {
		const char *name = strsep(&argv[i], ":");
		memcpy(code, loop, sizeof loop);
		if (is_map)
			fprintf(file, "%lx %zx %s\n", (unsigned long)code, sizeof loop, name);
		else
			write_load(file, (uintptr_t)code, name, i);
		fflush(file);
		for (long end = cpu_ms() + atol(argv[i]); cpu_ms() < end;)
			((void (*)(void))code)();
	}
	return 0;
}
