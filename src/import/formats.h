/* The importers. Each reads its input to the end and emits the samples. */
#pragma once

#include "import/builder.h"
#include "import/input.h"

#define HL_BLANKS " \t"

/* These judge by the start of a file. */
bool hl_looks_like_pprof(struct hl_bytes start);
/* `line` is changed. */
bool hl_looks_like_script_line(char *line);

struct hl_error *hl_import_folded(struct hl_import_input *input, struct hl_builder *builder) HL_MUST_USE;
struct hl_error *hl_import_script(struct hl_import_input *input, struct hl_builder *builder) HL_MUST_USE;
struct hl_error *hl_import_pprof(struct hl_import_input *input, struct hl_builder *builder) HL_MUST_USE;
