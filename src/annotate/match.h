/* How a name that a user typed compares with a function's. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Whether `typed` is `name` less its namespaces, its template arguments or a suffix that the compiler added.
 */
bool hl_name_abbreviates(const char *typed, const char *name);
/* How far `typed` is from being `name` or its last part. SIZE_MAX if it is too far to be worth offering. */
size_t hl_name_distance(const char *typed, const char *name);
