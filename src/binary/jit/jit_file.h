/* Opening the file in which a runtime describes its code: a perf map or a jitdump. */
#pragma once

#include "binary/kinds/kind.h"

/* Tries the store and then the image's path, and sets the image's status. -1 if neither serves. */
int hl_jit_file_open(struct hl_image *image, enum hl_store_kind kind);
/* Makes a duplicate of `fd` the image's file. */
struct hl_error *hl_jit_file_attach(struct hl_image *image, int fd, int *own_fd) HL_MUST_USE;
