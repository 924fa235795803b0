/* Errors as values. A fallible function returns NULL or an error that the caller then owns, and
 * gives its result through its last parameter. Each layer adds what it knows. */
#pragma once

#include "base/compiler.h"

enum hl_code {
	HL_NOMEM,
	HL_OS,		/* a system call failed; see `os_error` */
	HL_CORRUPT,	/* the input breaks its format */
	HL_UNSUPPORTED, /* valid, but not something that we or this machine can do */
	HL_NOT_FOUND,
	HL_LIMIT, /* past one of the limits in docs/limits.md */
	HL_USAGE, /* the request itself is wrong */
};

struct hl_error {
	enum hl_code code;
	int os_error;	     /* errno, for HL_OS and HL_NOMEM */
	const char *message; /* complete, outermost context first; may hold untrusted text */
};

struct hl_error *hl_error_new(enum hl_code code, const char *format, ...) HL_PRINTF(2, 3) HL_MUST_USE
	__attribute__((returns_nonnull));
/* The message ends with the system's description of `os_error`. */
struct hl_error *hl_error_os(int os_error, const char *format, ...) HL_PRINTF(2, 3) HL_MUST_USE
	__attribute__((returns_nonnull));
/* Allocates nothing. */
struct hl_error *hl_error_nomem(void) HL_MUST_USE __attribute__((returns_nonnull));
/* Takes over `cause` and keeps its code. NULL stays NULL, so a call can be wrapped without a test.
 * If memory runs out, returns `cause` as it is. */
struct hl_error *hl_error_wrap(struct hl_error *cause, const char *format, ...) HL_PRINTF(2, 3) HL_MUST_USE;
void hl_error_destroy(struct hl_error *error);
HL_DEFINE_OWNED(hl_error)

/* Returns from the calling function if `call` gives an error. */
#define HL_TRY(call)                              \
	do {                                      \
		struct hl_error *tried_ = (call); \
		if (HL_UNLIKELY(tried_))          \
			return tried_;            \
	} while (0)

/* Returns "out of memory" from the calling function if `allocation` is NULL or false. */
#define HL_TRY_ALLOC(allocation)                 \
	do {                                     \
		if (HL_UNLIKELY(!(allocation)))  \
			return hl_error_nomem(); \
	} while (0)
