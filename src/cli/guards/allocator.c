/* The program's malloc() passes each request on to the usual one, and reports a refusal as a mishap. That
 * also covers the libraries, whose calls the dynamic linker sends here. */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/file.h"
#include "base/mishap.h"

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

/* A sanitizer's allocator has these names itself. */
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && !__has_feature(address_sanitizer) && \
	!__has_feature(thread_sanitizer) && !__has_feature(memory_sanitizer)

#define EXPORTED __attribute__((visibility("default")))

/* Found on first use, since libraries allocate before main() begins. */
#define USUAL(name)                                        \
	({                                                 \
		static void *_Atomic usual_;               \
		if (HL_UNLIKELY(!usual_))                  \
			usual_ = dlsym(RTLD_NEXT, #name);  \
		(__typeof__(&(name)))atomic_load(&usual_); \
	})

static void give_true_cause(int signal_number)
{
	static const char message[] = "hotline: cannot go on: out of memory\n";
	(void)!hl_write_all(STDERR_FILENO, message, sizeof message - 1);
	_exit(EXIT_FAILURE);
}

/* libdw and libarchive do not survive every refusal. */
static void expect_crash(int signal_number)
{
	struct sigaction action;
	if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
		sigaction(signal_number, &(struct sigaction){ .sa_handler = give_true_cause }, NULL);
}

static void *watched(void *block, bool is_wanted)
{
	if (HL_UNLIKELY(!block && is_wanted)) {
		hl_mishap_report(hl_error_nomem());
		expect_crash(SIGSEGV);
		expect_crash(SIGABRT);
	}
	return block;
}

EXPORTED void *malloc(size_t size)
{
	return watched(USUAL(malloc)(size), size);
}

EXPORTED void *calloc(size_t nmemb, size_t size)
{
	return watched(USUAL(calloc)(nmemb, size), nmemb && size);
}

EXPORTED void *realloc(void *ptr, size_t size)
{
	return watched(USUAL(realloc)(ptr, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
	return watched(USUAL(aligned_alloc)(alignment, size), size);
}

EXPORTED int posix_memalign(void **memptr, size_t alignment, size_t size)
{
	int os_error = USUAL(posix_memalign)(memptr, alignment, size);
	watched(NULL, os_error == ENOMEM);
	return os_error;
}

#endif
