/* The program in the stored files. It has no C library, so that they are small.
 *
 *	gcc -O2 -g -static -nostdlib -fno-optimize-sibling-calls -Wl,--build-id=none|sha1 bare.c
 */
__attribute__((noinline)) static void leaf(void)
{
	for (long left = 100000000; left; left--)
		__asm__ volatile("");
}

__attribute__((noinline)) static void mid(void)
{
	leaf();
}

__attribute__((used)) static void top(void)
{
	mid();
}

__asm__(".globl _start\n.type _start, @function\n_start:\n.cfi_startproc\n.cfi_undefined rip\n"
	"call top\nmov $60, %eax\nxor %edi, %edi\nsyscall\n.cfi_endproc\n.size _start, . - _start");
