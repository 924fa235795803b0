/* Makes a known number of calls; with an argument, goes on until its input ends. */
#include <setjmp.h>
#include <time.h>
#include <unistd.h>

#define KEPT __attribute__((noinline))

static jmp_buf escape;

KEPT void nap(long milliseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000000 }, NULL);
}

/* The innermost call never returns. */
KEPT void descend(int depth)
{
	if (!depth)
		longjmp(escape, 1);
	if (depth > 1 || !setjmp(escape))
		descend(depth - 1);
}

KEPT void echo(char letter)
{
	__asm__ volatile("" : : "r"(letter));
}

int main(int argc, char **argv)
{
	for (char letter; argc > 1 && read(STDIN_FILENO, &letter, 1) == 1;)
		echo(letter);
	for (int i = 0; i < 3; i++)
		nap(20);
	descend(4);
	return 3;
}
