/* Calls back through a frame of its own. Built twice, it has two names for one address. */
#include "../spin.h"

#ifndef NAME
#define NAME in_library
#endif

void NAME(void (*callback)(void))
{
	volatile char padding[200];
	padding[0] = 0;
	callback();
	padding[1] = padding[0];
}
