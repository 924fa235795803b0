/* Two signals by which trouble with a file would kill the program. */
#pragma once

#include "base/error.h"

/* SIGXFSZ leaves the write to fail with EFBIG. SIGBUS, from a mapped file that was truncated or cannot be
 * read, makes the lost page read as zeros and is reported as a mishap. Commands that we start inherit
 * neither handler. */
void hl_guard_against_signals(void);

/* For sampling, which cannot be done again: from now on a lost page is no mishap. */
void hl_tolerate_lost_pages(void);
/* What names the first file that lost a page, or NULL. */
const struct hl_error *hl_lost_pages(void);
