/* Spins in `first` until the file "next" exists, and then in `second` until "stop" does. */
#include <unistd.h>

#include "spin.h"

NOINLINE void first(void)
{
	while (access("next", F_OK) != 0)
		inl(5);
}

NOINLINE void second(void)
{
	while (access("stop", F_OK) != 0)
		inl(5);
}

int main(void)
{
	first();
	second();
	return 3;
}
