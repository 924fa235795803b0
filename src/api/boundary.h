/* What crosses between the caller and the rest of hotline: errors, required pointers and sized structs. */
#pragma once

#include <hotline/hotline.h>

#include "base/error.h"

/* A public error is an internal one under another name. */
static inline struct hotline_error *hl_publish(struct hl_error *error)
{
	return (struct hotline_error *)error;
}

/* Lets HL_OWNED() hold a public handle. */
#define HL_DEFINE_HANDLE(type)                                 \
	static inline void type##_cleanup(struct type **owned) \
	{                                                      \
		type##_close(*owned);                          \
	}

/* Returns an error from the calling function if `pointer` is NULL. */
#define HL_REQUIRE(pointer)                                                    \
	do {                                                                   \
		if (!(pointer))                                                \
			return hl_error_new(HL_USAGE, "%s is NULL", #pointer); \
	} while (0)

/* The same for where a result goes, which stays NULL unless the call succeeds. */
#define HL_REQUIRE_RESULT(result)   \
	do {                        \
		HL_REQUIRE(result); \
		*(result) = NULL;   \
	} while (0)

struct hl_error *hl_copy_sized(const char *name, const void *given, size_t least_size, void *copy,
			       size_t copy_size) HL_MUST_USE;

/* Copies a caller's struct, which may come from an older or a newer header. `last_field` is the last that
 * the struct had when it was first published, and so never changes. */
#define HL_COPY_SIZED(given, last_field, copy)                                                               \
	hl_copy_sized(#given, given, offsetof(__typeof__(*(copy)), last_field) + sizeof((copy)->last_field), \
		      copy, sizeof *(copy))

/* Refuses flags from a newer header. */
struct hl_error *hl_check_flags(size_t flags, size_t known) HL_MUST_USE;

/* `options` may be NULL. The copy's strings are still the caller's. */
struct hl_error *hl_copy_options(const struct hotline_options *options, struct hotline_options *copy)
	HL_MUST_USE;
