/* Unwinds its own stack, from inside a callback of qsort(). It needs no frame pointers. A profiler would do
 * the same with registers and bytes from another process. */
#define _GNU_SOURCE
#include <hotline/hotline.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

/* Where getcontext() leaves each register, by the numbers that the header lists. */
#if defined(__x86_64__)
#define CPU "x86_64"
#define REGISTERS(m)                                                                               \
	{                                                                                          \
		[1] = m.gregs[REG_RBX], [6] = m.gregs[REG_RBP], m.gregs[REG_RSP], m.gregs[REG_RIP] \
	}
#define REGISTER_MASK (1 << 1 | 7 << 6)
#define STACK_POINTER 7
#elif defined(__aarch64__)
#define CPU "aarch64"
#define REGISTERS(m)                                      \
	{                                                 \
		[29] = m.regs[29], m.regs[30], m.sp, m.pc \
	}
#define REGISTER_MASK (UINT64_C(15) << 29)
#define STACK_POINTER 31
#else
#error "This example knows the registers of x86_64 and aarch64 only."
#endif

static struct hotline_unwinder *unwinder;
static uint64_t stack_end;

static void check(struct hotline_error *error)
{
	if (!error)
		return;
	fprintf(stderr, "error: %s\n", hotline_error_message(error));
	hotline_error_free(error);
	exit(EXIT_FAILURE);
}

static void read_mappings(FILE *maps)
{
	for (char line[8192]; fgets(line, sizeof line, maps);) {
		struct hotline_mapping mapping = { .size = sizeof mapping };
		char access[5], path[4096];
		uint64_t end;
		if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %4095[^\n]", &mapping.start,
			   &end, access, &mapping.offset, path) != 5)
			continue;
		mapping.length = end - mapping.start;
		mapping.path = path;
		if (access[2] == 'x' && path[0] == '/')
			check(hotline_unwinder_map(unwinder, &mapping));
		if (strcmp(path, "[stack]") == 0)
			stack_end = end;
	}
}

static __attribute__((noinline)) void print_backtrace(void)
{
	ucontext_t context;
	getcontext(&context);
	const uint64_t registers[] = REGISTERS(context.uc_mcontext);
	struct hotline_snapshot snapshot = { .size = sizeof snapshot,
					     .registers = registers,
					     .register_mask = REGISTER_MASK,
					     .stack = (const void *)(uintptr_t)registers[STACK_POINTER],
					     .stack_size = stack_end - registers[STACK_POINTER] };
	const struct hotline_stack *stack;
	check(hotline_unwind(unwinder, &snapshot, &stack));
	for (size_t i = 0; i < stack->depth; i++) {
		const char *function;
		check(hotline_frame_function(stack->frames[i], &function));
		printf("%s\n", function ? function : "?");
	}
	printf("# %s\n", stack->end == HOTLINE_STACK_WHOLE ? "whole" : "not known to be whole");
}

static int compare(const void *a, const void *b)
{
	print_backtrace();
	return *(const int *)a - *(const int *)b;
}

int main(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	if (!maps) {
		perror("/proc/self/maps");
		return EXIT_FAILURE;
	}
	check(hotline_unwinder_open(CPU, NULL, &unwinder));
	read_mappings(maps);
	fclose(maps);

	int numbers[] = { 2, 1 };
	qsort(numbers, 2, sizeof *numbers, compare);
	hotline_unwinder_close(unwinder);
	return 0;
}
