/* A failure that no return value carries.
 *
 * Much of our work is looking for things that may be absent, and to libelf, libdw and the C library a failed
 * allocation is just one more way not to find something. A mapped file that shrinks fails with no call at
 * all. Either would make an answer poorer without a word. So the program watches for both (cli/guards/) and
 * reports them here, and from then on no result is written. */
#pragma once

#include "base/error.h"

/* Until this is called, reports are dropped: a program that links the library must be able to go on. */
void hl_mishaps_heed(void);
/* `error` must last for ever and have an `os_error`. Only the first counts. Safe in a signal handler. */
void hl_mishap_report(const struct hl_error *error);
/* NULL if there has been none. */
const struct hl_error *hl_mishap(void);

/* Reports that a mapping was refused for want of memory, which malloc() never sees, and gives that error. */
struct hl_error *hl_mishap_nomem(void) HL_MUST_USE;

/* Its errno value, or 0. */
static inline int hl_mishap_errno(void)
{
	const struct hl_error *mishap = hl_mishap();
	return mishap ? mishap->os_error : 0;
}
