/* One deep recursion, entered from two callers in turn. Their stacks differ only beyond any dump, but the
 * leaf tells which is the true one. Usage: two_callers TURN_MILLISECONDS TOTAL_MILLISECONDS */
#include <stdlib.h>
#include <string.h>

#include "../spin.h"

static long turn_ms;
static void (*volatile leaf)(void);
static volatile int turns[2]; /* so that the compiler cannot fold two functions into one */

static inline __attribute__((always_inline)) void spin(void)
{
	for (long end = cpu_ms() + turn_ms; cpu_ms() < end;) {
		for (int i = 0; i < 30000; i++)
			__asm__ volatile("");
	}
}

NOINLINE void leaf_a(void)
{
	spin();
	turns[0]++;
}

NOINLINE void leaf_b(void)
{
	spin();
	turns[1]++;
}

NOINLINE void recurse(int depth)
{
	char buffer[160];
	memset(buffer, 0, sizeof buffer);
	if (depth > 1)
		recurse(depth - 1);
	else
		leaf();
	__asm__ volatile("" : : "r"(buffer) : "memory");
}

NOINLINE void caller_a(void)
{
	leaf = leaf_a;
	recurse(600);
	NO_TAIL_CALL();
}

NOINLINE void caller_b(void)
{
	leaf = leaf_b;
	recurse(600);
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	turn_ms = atol(argv[1]);
	for (long end = cpu_ms() + atol(argv[2]); cpu_ms() < end;) {
		caller_a();
		caller_b();
	}
	return 0;
}
