/* How warnings and progress reach the user. The library never prints; cli/ supplies the callbacks. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* Either callback may be NULL, and so may a pointer to the whole. Text may be untrusted. */
struct hl_notifier {
	void (*warn)(void *context, const char *message);
	/* `total` is 0 when unknown. A NULL `task` means that the work is over. */
	void (*progress)(void *context, const char *task, uint64_t done, uint64_t total);
	void *context;
};

void hl_warn(const struct hl_notifier *notifier, const char *format, ...) HL_PRINTF(2, 3);
/* Turns an error that the work can survive into a warning, and destroys it. NULL does nothing. */
void hl_warn_error(const struct hl_notifier *notifier, struct hl_error *error);
/* Cheap enough to call for every block or image, though not for every sample. */
void hl_progress(const struct hl_notifier *notifier, const char *task, uint64_t done, uint64_t total);
