/* The kernel's code as it runs, patches included: /proc/kcore, or a copy of the parts that hold code. */
#pragma once

#include "base/address.h"
#include "base/out.h"

#define HL_KCORE_FOLDER "kcore_dir"

struct hl_kcore;

struct hl_error *hl_kcore_open(const char *path, struct hl_kcore **out) HL_MUST_USE;
void hl_kcore_destroy(struct hl_kcore *kcore);
HL_DEFINE_OWNED(hl_kcore)

/* Appends up to `size` bytes to `out`: fewer where a segment ends, none outside all of them. */
void hl_kcore_read(struct hl_kcore *kcore, struct hl_addr address, uint64_t size, struct hl_out *out);

/* For `record --kcore`: writes kcore_dir/{kcore,kallsyms,modules} in a recording's directory, as perf
 * does. `proc` is where to read those three from: "/proc". */
struct hl_error *hl_kcore_save(const char *proc, const char *recording_directory) HL_MUST_USE;
