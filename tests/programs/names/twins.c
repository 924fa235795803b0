/* Two functions with the same code, for a linker to fold, and one with a cold part that takes the time. */
#include "../spin.h"

NOINLINE void never_called(long ms)
{
	inl(ms);
}

NOINLINE void called(long ms)
{
	inl(ms);
}

NOINLINE __attribute__((cold)) void rare(void)
{
	NO_TAIL_CALL();
}

NOINLINE void split(long ms)
{
	if (ms > 1) {
		rare();
		inl(ms);
		rare();
	}
	NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
	if (argc > 9)
		never_called(argc);
	called(30 * argc);
	split(30 * argc);
	return 0;
}
