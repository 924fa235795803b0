/* Copies files to the store on a thread of its own, so that a large one does not hold up the rings. A store
 * that cannot be written costs one warning. */
#pragma once

#include "base/notify.h"
#include "binary/store.h"

struct hl_saver;

/* `store` may be NULL for the default. The notifier must outlive the saver. */
struct hl_error *hl_saver_create(const char *store, const struct hl_notifier *notifier, struct hl_saver **out)
	HL_MUST_USE;
/* Waits for the copies that remain. */
void hl_saver_destroy(struct hl_saver *saver);
const struct hl_store *hl_saver_store(const struct hl_saver *saver);

/* `fd` is borrowed for the call only. HL_STORE_KALLSYMS and HL_STORE_VDSO are this machine's, and have none.
 */
void hl_saver_add(struct hl_saver *saver, const struct hl_store_item *item, int fd);
