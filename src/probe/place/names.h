/* Matching what the user wrote against the names of functions and files. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"

bool hl_is_mangled(const char *linked_name);
/* The name demangled, or else itself. NULL if memory runs out. */
const char *hl_source_name(struct hl_arena *arena, const char *linked_name);
bool hl_has_wildcard(const char *pattern);

/* As in a debugger, a pattern may leave out leading namespaces (unless it begins with "::"), template
 * arguments, and the trait of a Rust method. */
bool hl_name_matches(const char *pattern, const char *full_name);
/* A quick test on the last part of a name. If it fails, the full name cannot match. */
bool hl_name_may_match(const char *pattern, const char *short_name);
/* A quick test on a name that may be mangled, which still holds the pattern's last word. */
bool hl_symbol_may_match(const char *pattern, const char *linked_name);
/* Whether the path ends with the pattern's components. */
bool hl_path_matches(const char *pattern, const char *path);
/* As hl_name_matches(), but a "!" before the pattern reverses it. */
bool hl_name_passes(const char *filter, const char *full_name);
