/* Variables that optimised code does not keep, and that DWARF computes from others. */

long table[] = { 1, 2, 3, 4 };

__attribute__((noinline)) void work(int n, unsigned char c, short s, long *pointer)
{
	int plus = n + 5, scaled = n * 3 + 1, negated = -n, quarter = n >> 2, sum = n + c, from_char = c;
	unsigned wraps = (unsigned)n - 9, low = n & 255;
	long wide = n, wide_quarter = n >> 2;
	long from_short = s, *next = pointer + 1, *element_pointer = &table[2];
	__asm__ volatile("nop" : : "r"(n), "r"(c), "r"(s), "r"(pointer) : "memory"); /* line: all set */
}

int main(int argc, char **argv)
{
	work(-1000 - argc, 200 + argc, -3 - argc, &table[argc - 1]);
	return 0;
}
