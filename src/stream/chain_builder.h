/* Joins pieces of chains, with or without build IDs, into a new one. Zero-initialised is empty. */
#pragma once

#include "perfdata/sample.h"

struct hl_chain_builder {
	HL_VEC(uint64_t) words;
	HL_VEC(struct hl_build_id) ids; /* empty until a piece has IDs */
	bool failed;			/* memory ran out */
};

void hl_chain_builder_deinit(struct hl_chain_builder *builder);

/* Adds the entries of `chain` from `first` up to `end`. The chain must not be this builder's own. */
void hl_chain_builder_add(struct hl_chain_builder *builder, struct hl_chain chain, uint32_t first,
			  uint32_t end);
void hl_chain_builder_add_word(struct hl_chain_builder *builder, uint64_t word);
/* Gives the chain, which lasts until the next addition, and starts a new one. */
struct hl_error *hl_chain_builder_finish(struct hl_chain_builder *builder, struct hl_chain *out) HL_MUST_USE;
