/* main > top > in_library > mid > leaf, where in_library() is in library.c. */
#include "../spin.h"

void in_library(void (*callback)(void));

NOINLINE void leaf(void)
{
	inl(20);
}

NOINLINE void mid(void)
{
	leaf();
	NO_TAIL_CALL();
}

NOINLINE void top(void)
{
	in_library(mid);
	NO_TAIL_CALL();
}

int main(void)
{
	top();
	return 0;
}
