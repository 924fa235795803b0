#include "base/dynlib.h"

#include <dlfcn.h>
#include <string.h>

struct hl_error *hl_dynlib_load(const char *soname, const char *const *names, size_t count, void *table)
{
	void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
	if (!library)
		return hl_error_new(HL_NOT_FOUND, "this needs the library %s: %s", soname, dlerror());
	for (size_t i = 0; i < count; i++) {
		void *function = dlsym(library, names[i]);
		if (!function)
			return hl_error_new(HL_UNSUPPORTED, "%s is too old: it lacks %s", soname, names[i]);
		memcpy((char *)table + i * sizeof function, &function, sizeof function);
	}
	return NULL;
}
