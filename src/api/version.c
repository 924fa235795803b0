#include <hotline/hotline.h>

const char *hotline_version(void)
{
	return HL_VERSION;
}
