/* Spins in one function without arguments, and in another with some. */
#include "spin.h"

NOINLINE void first(void)
{
	inl(20);
}

NOINLINE void second(void)
{
	inl(21);
}

int main(int argc, char **argv)
{
	(argc > 1 ? second : first)();
	return 0;
}
