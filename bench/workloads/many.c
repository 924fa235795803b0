/* many samples|mappings|threads|processes COUNT
 *
 * Makes COUNT of that thing, and for each a known number of page faults in touch(). With a sample at each
 * fault, the right profile does not depend on the machine's speed. Threads and processes are named unit-N. */
#define _GNU_SOURCE
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FAULTS_PER_UNIT = 2, SAMPLES_PER_BATCH = 100, SCATTERING_PRIME = 7919 };

typedef void toucher(volatile char *memory, size_t size, size_t page);
extern const char __executable_start[];

/* It uses no stack and no other data, so it faults nowhere else and runs at any address. */
static __attribute__((noipa, aligned(64))) void touch(volatile char *memory, size_t size, size_t page)
{
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
}

static char *map(void *place, size_t size, int protection, int flags, int fd)
{
	char *memory =
		mmap(place, size, protection, MAP_PRIVATE | flags | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static __attribute__((noipa)) void fault(toucher *code, size_t faults)
{
	size_t page = (size_t)getpagesize();
	char *memory = map(NULL, faults * page, PROT_READ | PROT_WRITE, 0, -1);
	madvise(memory, faults * page, MADV_NOHUGEPAGE);
	(void)*(const volatile char *)code; /* or fetching it would be one more fault */
	code(memory, faults * page, page);
	munmap(memory, faults * page);
}

/* The kernel does not record unmapping, so to a reader all of these are alive at once, although a process
 * may have only some 65,000. */
static void make_mappings(size_t count)
{
	size_t offset = (size_t)((const char *)touch - __executable_start);
	size_t page = (size_t)getpagesize();
	size_t size = (offset / page + 1) * page;
	int fd = open("/proc/self/exe", O_RDONLY);
	if (fd < 0)
		err(1, "/proc/self/exe");
	char *region = map(NULL, count * size, PROT_NONE, 0, -1);
	for (size_t i = 0; i < count; i++) {
		char *place = region + i * SCATTERING_PRIME % count * size;
		fault((toucher *)(map(place, size, PROT_READ | PROT_EXEC, MAP_FIXED, fd) + offset),
		      FAULTS_PER_UNIT);
		map(place, size, PROT_NONE, MAP_FIXED, -1);
	}
}

static void *be_unit(void *name)
{
	prctl(PR_SET_NAME, name);
	fault(touch, FAULTS_PER_UNIT);
	return NULL;
}

static void run_thread(char *name)
{
	pthread_t thread;
	if (pthread_create(&thread, NULL, be_unit, name) || pthread_join(thread, NULL))
		errx(1, "a thread could not run");
}

static void run_process(char *name)
{
	pid_t child = fork();
	if (!child) {
		execl("/proc/self/exe", "many", "unit", name, NULL);
		_exit(1);
	}
	int status;
	if (child < 0 || waitpid(child, &status, 0) < 0 || status)
		errx(1, "a process could not run");
}

static void run_units(void (*run)(char *name), size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char name[32];
		snprintf(name, sizeof name, "unit-%zu", i);
		run(name);
	}
}

int main(int argc, char **argv)
{
	const char *what = argc == 3 ? argv[1] : "";
	size_t count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
	if (!strcmp(what, "samples")) {
		for (size_t done = 0; done < count; done += SAMPLES_PER_BATCH)
			fault(touch, count - done < SAMPLES_PER_BATCH ? count - done : SAMPLES_PER_BATCH);
	} else if (!strcmp(what, "mappings")) {
		make_mappings(count);
	} else if (!strcmp(what, "threads")) {
		run_units(run_thread, count);
	} else if (!strcmp(what, "processes")) {
		run_units(run_process, count);
	} else if (!strcmp(what, "unit")) {
		be_unit(argv[2]);
	} else {
		errx(2, "usage: many samples|mappings|threads|processes COUNT");
	}
	return 0;
}
