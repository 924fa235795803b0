/* A library that spends its time before the program starts, called by the dynamic loader. */
#include "../spin.h"

__attribute__((constructor)) static void construct(void)
{
	inl(20);
}
