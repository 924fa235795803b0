/* SDT markers with operands of each form. One fires only while its semaphore is raised. */
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define SEMAPHORE volatile unsigned short __attribute__((section(".probes")))

SEMAPHORE shop_sale_semaphore, shop_guarded_semaphore;
long takings = 9000000000;

int main(int argc, char **argv)
{
	volatile short change = -4;
	DTRACE_PROBE5(shop, sale, argc - 3, 7, takings, change, "pear");
	if (shop_guarded_semaphore)
		DTRACE_PROBE1(shop, guarded, argc);
	return 0;
}
