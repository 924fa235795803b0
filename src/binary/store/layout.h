/* Where things are in the store. Private to this folder. */
#pragma once

#include "binary/store.h"

#define HL_STORE_LINKS ".build-id"

/* As perf does, the store goes by the part of a long ID that a recording has room for. */
struct hl_build_id hl_store_short_id(const struct hl_build_id *id);

enum { HL_STORE_KEY_SIZE = 16 };

/* The key of the file from `path`, for when a twin has taken its ID. */
struct hl_build_id hl_store_twin_key(const struct hl_build_id *id, const char *path);

/* These return a string to free, or NULL. */

/* The path of the link for exactly this ID. */
char *hl_store_link(const struct hl_store *store, const struct hl_build_id *id) HL_MUST_USE;
/* The folder that the link names, as "PATH/ID" from the store's top. A link that has another form, or
 * leads out of the store, counts as absent. */
char *hl_store_read_link(const struct hl_store *store, const struct hl_build_id *id) HL_MUST_USE;
