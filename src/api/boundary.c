#include "api/boundary.h"

#include <string.h>

/* A larger size is one that the caller never set. */
enum { MAX_STRUCT_SIZE = 4096 };

struct hl_error *hl_copy_sized(const char *name, const void *given, size_t least_size, void *copy,
			       size_t copy_size)
{
	if (!given)
		return hl_error_new(HL_USAGE, "%s is NULL", name);
	size_t size = *(const size_t *)given;
	if (size < least_size || size > MAX_STRUCT_SIZE)
		return hl_error_new(HL_USAGE, "%s->size is %zu; set it to the struct's sizeof", name, size);
	for (size_t i = copy_size; i < size; i++) {
		if (((const char *)given)[i])
			return hl_error_new(HL_UNSUPPORTED,
					    "%s sets a field that libhotline %s does not know", name,
					    HL_VERSION);
	}
	memset(copy, 0, copy_size);
	memcpy(copy, given, HL_MIN(size, copy_size));
	return NULL;
}

struct hl_error *hl_check_flags(size_t flags, size_t known)
{
	if (flags & ~known)
		return hl_error_new(HL_UNSUPPORTED, "libhotline %s does not know the flags %#zx", HL_VERSION,
				    flags & ~known);
	return NULL;
}

struct hl_error *hl_copy_options(const struct hotline_options *options, struct hotline_options *copy)
{
	*copy = (struct hotline_options){ 0 };
	if (options)
		HL_TRY(HL_COPY_SIZED(options, warn_context, copy));
	return hl_check_flags(copy->flags, HOTLINE_OFFLINE);
}
