/* What unwind tables do not say about C libraries and language runtimes: where their threads begin, where
 * they change stacks, and what their stubs look like. */
#pragma once

#include "unwind/rules.h"

/* Whether the site is among the first instructions that a program or the dynamic loader runs. Meant for
 * code that no table covers. */
bool hl_is_program_start(struct hl_rule_site site);

/* Whether the site's function is known by its name to begin a thread. */
bool hl_is_thread_entry(struct hl_rule_site site);

/* Go's tables would lead a walk past the end of a stack, and into whatever lies there. */
bool hl_go_stack_ends_at(struct hl_rule_site site, enum hl_stack_end *end);
/* Ask the above only of such an image. */
bool hl_is_go(struct hl_image *image);

/* Whether the site is in CPython's interpreter loop, which is all that its perf trampolines call. */
bool hl_is_python_interpreter(struct hl_rule_site site);
