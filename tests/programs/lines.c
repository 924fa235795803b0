/* Functions at known lines, for recordings that tests make up. */
#include <stdlib.h>

#define NOINLINE __attribute__((noinline))

volatile int counter;

static inline __attribute__((always_inline)) void twice(void)
{
	counter += 2; /* line 10 */
}

NOINLINE void callee(void)
{
	counter ^= 5; /* line 15 */
}

NOINLINE int caller(const char *text)
{
	counter *= 7; /* line 20 */
	twice();
	callee();
	return (int)strtol(text, NULL, 10) + 1;
}

NOINLINE void other(void)
{
	twice();
}

int main(int argc, char **argv)
{
	return caller(argv[0]);
}
