/* Code with no frame of its own: main > top > mid > (frameless | abs@plt). */
#include <stdlib.h>

#include "../spin.h"

NOINLINE unsigned long frameless(unsigned long value)
{
	for (int i = 0; i < 20000; i++) {
		value = value * 31 + 7;
		__asm__ volatile("" : "+r"(value));
	}
	return value;
}

NOINLINE void mid(void)
{
	for (long end = cpu_ms() + 50; cpu_ms() < end;) {
		frameless(1);
		for (int i = 0; i < 20000;)
			i = abs(i) + 1;
	}
}

NOINLINE void top(void)
{
	mid();
	NO_TAIL_CALL();
}

int main(void)
{
	top();
	return 0;
}
