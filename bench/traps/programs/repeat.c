/* Does nothing for 400 ms but evaluate CALL, an expression that the build defines. */
#include <string.h>

#include "spin.h"

int exported(int value); /* in names/awkward.c */

int main(int argc, char **argv)
{
	for (long end = cpu_ms() + 400; cpu_ms() < end;) {
		for (int i = 0; i < 200000; i++)
			__asm__ volatile("" : : "r"(CALL) : "memory");
	}
	return 0;
}
