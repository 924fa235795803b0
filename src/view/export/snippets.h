/* Text that is formatted once for each label or site, and then copied wherever it appears. */
#pragma once

#include "view/export/export.h"

struct hl_snippets {
	struct hl_out text;
	HL_VEC(size_t) starts;
};

typedef void hl_snippet_writer(const struct hl_export *export, uint32_t index, struct hl_out *out);

static inline struct hl_error *hl_snippets_make(struct hl_snippets *snippets, const struct hl_export *export,
						size_t count, hl_snippet_writer *write)
{
	HL_TRY_ALLOC(hl_vec_resize(&snippets->starts, count + 1));
	for (uint32_t index = 0; index < count; index++) {
		write(export, index, &snippets->text);
		snippets->starts.items[index + 1] = snippets->text.size;
	}
	HL_TRY_ALLOC(hl_out_string(&snippets->text));
	return NULL;
}

static inline void hl_snippets_deinit(struct hl_snippets *snippets)
{
	hl_out_deinit(&snippets->text);
	hl_vec_deinit(&snippets->starts);
}

static inline void hl_out_snippet(struct hl_out *out, const struct hl_snippets *snippets, uint32_t index)
{
	const size_t *start = &snippets->starts.items[index];
	hl_out_bytes(out, snippets->text.data + start[0], start[1] - start[0]);
}
