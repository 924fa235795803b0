/* Spends its time in code that is in no file: the vDSO, the kernel and, on x86, anonymous memory. */
#include <string.h>
#include <sys/mman.h>
#include <time.h>

int main(void)
{
	struct timespec now;
	for (int i = 0; i < 500000; i++)
		clock_gettime(i % 32 ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &now);

	void *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return 1;
#ifdef __x86_64__
	/* mov $0x1000000, %ecx; 1: dec %ecx; jnz 1b; ret */
	static const unsigned char count_down[] = { 0xb9, 0, 0, 0, 1, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };
	memcpy(code, count_down, sizeof count_down);
	((void (*)(void))code)();
#endif
	return 0;
}
