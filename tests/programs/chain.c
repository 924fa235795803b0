/* The known stack main > top > mid > leaf, with `inl` inlined in `leaf`. Usage: chain [MILLISECONDS] */
#include <stdlib.h>

#include "spin.h"

NOINLINE void leaf(long ms)
{
	inl(ms);
}

NOINLINE void mid(long ms)
{
	leaf(ms);
	NO_TAIL_CALL();
}

NOINLINE void top(long ms)
{
	mid(ms);
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	top(argc > 1 ? strtol(argv[1], NULL, 10) : 100);
	return 0;
}
