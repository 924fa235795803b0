#pragma once

#include "base/out.h"
#include "profile/names.h"

/* Writes the name under which a function is compared, not yet escaped. It leaves out what changes from one
 * build to the next: compilers' suffixes, Rust's hashes, and the addresses of functions that have no name. */
void hl_pairing_name(const struct hl_function *function, struct hl_out *out);
