/* Calls library functions through their stubs. strlen is an ifunc, so it has one in a static program too. */
#include <stdlib.h>
#include <string.h>

#include "../spin.h"

NOINLINE int calls_abs(int value)
{
	return abs(value) + 1;
}

NOINLINE size_t calls_strlen(const char *text)
{
	return strlen(text) + 1;
}

int main(int argc, char **argv)
{
	return calls_abs(argc) == (int)calls_strlen(argv[0]);
}
