/* What compilers and linkers add to the name of a function that they clone, split or version. */
#pragma once

#include <stdbool.h>

/* Whether `rest`, the end of a name, is such a suffix or several: ".isra.0", ".part.1.cold", "@@GLIBC_2.34".
 */
bool hl_is_compiler_suffix(const char *rest);
