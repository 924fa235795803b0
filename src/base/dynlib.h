/* Loading a library on first use. Some cost more to load than a small report takes to make.
 *
 *	#define PFM_FUNCTIONS(X) X(pfm_initialize) X(pfm_strerror)
 *	HL_DYNLIB_DEFINE(libpfm, HL_SONAME_PFM, PFM_FUNCTIONS)
 *
 * gives `struct libpfm`, with a typed pointer for each function, and `libpfm_load(struct libpfm *)`.
 * A library stays loaded. cmake/Dependencies.cmake defines the HL_SONAME_ macros. */
#pragma once

#include "base/error.h"

/* `table` is a struct of `count` function pointers, in the order of `names`. */
struct hl_error *hl_dynlib_load(const char *soname, const char *const *names, size_t count, void *table)
	HL_MUST_USE;

#define HL_DYNLIB_FIELD(function) __typeof__(function) *function;
#define HL_DYNLIB_NAME(function) #function,
#define HL_DYNLIB_DEFINE(library, soname, FUNCTIONS)                              \
	struct library {                                                          \
		FUNCTIONS(HL_DYNLIB_FIELD)                                        \
	};                                                                        \
	static inline struct hl_error *library##_load(struct library *table)      \
	{                                                                         \
		static const char *const names[] = { FUNCTIONS(HL_DYNLIB_NAME) }; \
		return hl_dynlib_load(soname, names, HL_COUNT_OF(names), table);  \
	}
