/* What every unit test includes. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

#define assert_ok(call) check_ok(call, __FILE__, __LINE__)
/* The error has that code, and its message holds `words`. */
#define assert_fails(call, code, words) check_fails(call, code, words, __FILE__, __LINE__)

void check_ok(struct hl_error *error, const char *file, int line);
void check_fails(struct hl_error *error, enum hl_code code, const char *words, const char *file, int line);

/* The same numbers for the same seed, on every machine. */
uint64_t next_random(uint64_t *seed);
