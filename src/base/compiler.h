/* The few compiler extensions that the whole project uses, each under one name. */
#pragma once

#include <stdlib.h>

#define HL_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#define HL_MUST_USE __attribute__((warn_unused_result))
#define HL_ALWAYS_INLINE __attribute__((always_inline)) static inline
#define HL_NEVER_INLINE __attribute__((noinline))
#define HL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define HL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define HL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HL_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sort callbacks. */
#define HL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* `alignment` is a power of two. */
#define HL_ALIGN_UP(size, alignment) (((size) + (alignment)-1) & ~((__typeof__(size))(alignment)-1))

/* Calls `function` with the variable's address when the variable goes out of scope. */
#define HL_CLEANUP(function) __attribute__((cleanup(function)))

/* Lets `HL_OWNED(hl_thing) *thing = NULL;` call hl_thing_destroy() at the end of its scope. */
#define HL_DEFINE_OWNED(type)                                  \
	static inline void type##_cleanup(struct type **owned) \
	{                                                      \
		type##_destroy(*owned);                        \
	}
#define HL_OWNED(type) HL_CLEANUP(type##_cleanup) struct type

static inline void hl_free_pointer(void *variable)
{
	free(*(void **)variable);
}
#define HL_AUTO_FREE HL_CLEANUP(hl_free_pointer)

/* Moves a pointer out of a variable that would otherwise clean it up. */
#define HL_TAKE(variable)                        \
	({                                       \
		__auto_type taken_ = (variable); \
		(variable) = NULL;               \
		taken_;                          \
	})
