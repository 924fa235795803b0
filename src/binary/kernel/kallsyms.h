/* The text of /proc/kallsyms or a copy. It never changes once open, so any thread may use it. */
#pragma once

#include "base/cursor.h"
#include "base/error.h"

#define HL_PROC_KALLSYMS "/proc/kallsyms"

struct hl_kallsyms;

/* For a regular file that is as the kernel wrote it. This reads next to nothing. */
struct hl_error *hl_kallsyms_map(const char *path, struct hl_kallsyms **out) HL_MUST_USE;
/* For anything else: a pipe, a compressed file, lines in any order and with any ending. */
struct hl_error *hl_kallsyms_read(const char *path, struct hl_kallsyms **out) HL_MUST_USE;
void hl_kallsyms_destroy(struct hl_kallsyms *kallsyms);
HL_DEFINE_OWNED(hl_kallsyms)

struct hl_bytes hl_kallsyms_text(const struct hl_kallsyms *kallsyms);
/* Whether it has lines, but zeros for their addresses. */
bool hl_kallsyms_is_hidden(const struct hl_kallsyms *kallsyms);

/* One line. The strings point into the text, and do not end with a NUL. */
struct hl_kernel_symbol {
	uint64_t address;
	bool is_code;
	struct hl_bytes name, module; /* the module has its brackets, and is empty for the kernel itself */
};

/* The lines of the kernel itself from `address` on, which are sorted; and those of the modules, which are
 * not. Pass either to hl_kallsyms_next(), which is false at the end. */
struct hl_cursor hl_kallsyms_core_from(const struct hl_kallsyms *kallsyms, uint64_t address);
struct hl_cursor hl_kallsyms_modules(const struct hl_kallsyms *kallsyms);
bool hl_kallsyms_next(struct hl_cursor *lines, struct hl_kernel_symbol *out);
/* The next function in the lines of the kernel itself. `aliases` gets the other lines of its address. */
bool hl_kallsyms_next_function(struct hl_cursor *lines, struct hl_kernel_symbol *out, uint64_t *size,
			       struct hl_cursor *aliases);

/* The function of the kernel itself that holds `address`. */
bool hl_kallsyms_find(const struct hl_kallsyms *kallsyms, uint64_t address, struct hl_kernel_symbol *out,
		      uint64_t *size);
bool hl_kallsyms_address_of(const struct hl_kallsyms *kallsyms, const char *name, uint64_t *out);

static inline bool hl_bytes_spell(struct hl_bytes bytes, const char *text)
{
	return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}
