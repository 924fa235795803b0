/* Rules for code that no table covers: linkers' stubs, hand-written assembly, JIT code, stripped Go. */
#pragma once

#include "unwind/rules.h"

/* Whether the site is in a PLT, to which lld and mold give no table. */
bool hl_is_linker_code(struct hl_rule_site site);

struct hl_rule hl_rule_without_tables(const struct hl_arch *arch, struct hl_rule_site site);
/* For a mapped file that was not found, or is not ELF. */
struct hl_rule hl_rule_without_file(struct hl_rule_site site);
/* makecontext() has its function "return" to the first instruction of glibc's __start_context. */
bool hl_is_coroutine_entry(const struct hl_arch *arch, struct hl_rule_site site);
