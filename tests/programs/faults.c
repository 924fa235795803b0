/* Takes a known number of page faults, half of them in a child. Usage: faults PAGES [wait] */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	size_t page = (size_t)getpagesize();
	size_t size = strtoul(argv[1], NULL, 10) / 2 * page;
	if (argc > 2 && getchar() == EOF)
		return 1;
	fork();
	char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		memory[at] = 1;
	wait(NULL);
	return 0;
}
