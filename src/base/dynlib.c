#include "base/dynlib.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>

#include "base/mishap.h"

/* The loader says that it could not map a library, but not why. */
static bool is_short_of_room(void)
{
	enum { LARGEST_LIBRARY = 64 << 20 };
	void *trial = mmap(NULL, LARGEST_LIBRARY, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return trial == MAP_FAILED || munmap(trial, LARGEST_LIBRARY) < 0;
}

struct hl_error *hl_dynlib_load(const char *soname, const char *const *names, size_t count, void *table)
{
	void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
	if (!library && is_short_of_room())
		return hl_mishap_nomem();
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
