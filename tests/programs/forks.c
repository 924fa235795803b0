/* A call tree that forks, recurses, and spends time at inner nodes. In parts of 100:
 *
 *	main > top > mid            10, and under it leaf 40 and twig 20
 *	main > top > rec x 3        5 at the second, and under the third leaf 15
 *	main > leaf                 10
 *
 * Usage: forks [LENGTH OF EACH PART] */
#include <stdlib.h>

#include "spin.h"

static long part = 1;

/* Counts steps and not time, so that no sample falls in a library. Each step waits for the one before, so
 * its speed depends neither on the loop's alignment nor on what shares the core. */
static inline __attribute__((always_inline)) void burn(long parts)
{
	unsigned long value = 3;
	for (long step = parts * part * 1000000 / 4; step; step--) {
		value *= value * value;
		__asm__ volatile("" : "+r"(value));
	}
}

NOINLINE void leaf(long parts)
{
	burn(parts);
}

NOINLINE void twig(void)
{
	burn(20);
}

NOINLINE void mid(void)
{
	leaf(40);
	twig();
	burn(10);
}

NOINLINE void rec(int depth)
{
	if (depth == 3)
		leaf(15);
	else
		rec(depth + 1);
	if (depth == 2)
		burn(5);
	NO_TAIL_CALL();
}

NOINLINE void top(void)
{
	mid();
	rec(1);
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	if (argc > 1)
		part = strtol(argv[1], NULL, 10);
	top();
	leaf(10);
	return 0;
}
