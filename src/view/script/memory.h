/* The fields of a sample of a memory access, as `script` prints them. */
#pragma once

#include "base/out.h"

/* The value in hex, then what it means: "|OP LOAD|LVL L1 or L1 hit|SNP None|TLB ...". It is padded to the
 * widest so far. */
void hl_script_write_data_source(struct hl_out *out, uint64_t source, int *widest);
/* " 4K", " 2M", or " N/A" for 0. */
void hl_script_write_page_size(struct hl_out *out, uint64_t size);
