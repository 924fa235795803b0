/* Code whose file is hard to find afterwards. Usage: elusive unlink | memfd PROGRAM | map | late-map
 *
 * The last two run generated x86-64 code, and name it in a perf map: beforehand, or only at the end. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "../spin.h"

NOINLINE void after_unlink(void)
{
	inl(100);
}

static int run_from_memory(const char *program)
{
	int copy = memfd_create("in-memory", MFD_CLOEXEC);
	sendfile(copy, open(program, O_RDONLY), NULL, 1 << 30);
	return fexecve(copy, (char *[]){ "in-memory", NULL }, environ);
}

static void write_map(const void *code, size_t size)
{
	char path[64];
	snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
	FILE *map = fopen(path, "w");
	fprintf(map, "%lx %zx generated_loop\n", (unsigned long)code, size);
	fclose(map);
	puts(path);
}

static void run_generated(int is_named_late)
{
	/* mov ecx, 0x100000; again: dec ecx; jnz again; ret */
	static const char loop[] = "\xb9\x00\x00\x10\x00\xff\xc9\x75\xfc\xc3";
	void *code = mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
			  -1, 0);
	memcpy(code, loop, sizeof loop);
	if (!is_named_late)
		write_map(code, sizeof loop);
	for (long end = cpu_ms() + 100; cpu_ms() < end;)
		((void (*)(void))code)();
	if (is_named_late)
		write_map(code, sizeof loop);
}

int main(int argc, char **argv)
{
	if (strcmp(argv[1], "memfd") == 0)
		return run_from_memory(argv[2]);
	if (strcmp(argv[1], "unlink") == 0 && unlink(argv[0]) == 0)
		after_unlink();
	else
		run_generated(strcmp(argv[1], "late-map") == 0);
	return 0;
}
