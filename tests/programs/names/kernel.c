/* Stands in for a kernel when linked, and for a module when only compiled. Never run. */
__asm__(".text\n.globl _text\n_text: nop\n");

int first(int value)
{
	return value * 3 + 1;
}

int second(int value)
{
	return value * 5 + 2;
}

/* The kernel frees a module's .init.text, so .text.unlikely comes right after .text. */
__attribute__((section(".init.text"))) int start_up(int value)
{
	return value * 7 + 3;
}

__attribute__((section(".text.unlikely"), aligned(64))) int unlikely(int value)
{
	return value * 11 + 4;
}
