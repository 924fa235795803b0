#include "stream/chain_builder.h"

void hl_chain_builder_deinit(struct hl_chain_builder *builder)
{
	hl_vec_deinit(&builder->words);
	hl_vec_deinit(&builder->ids);
}

void hl_chain_builder_add(struct hl_chain_builder *builder, struct hl_chain chain, uint32_t first,
			  uint32_t end)
{
	if (first >= end)
		return;
	if (chain.ids)
		builder->failed |= !hl_vec_resize(&builder->ids, builder->words.count) ||
				   !hl_vec_extend(&builder->ids, chain.ids + first, end - first);
	builder->failed |= !hl_vec_extend(&builder->words, chain.words + first, end - first);
}

void hl_chain_builder_add_word(struct hl_chain_builder *builder, uint64_t word)
{
	builder->failed |= !hl_vec_push(&builder->words, word);
}

struct hl_error *hl_chain_builder_finish(struct hl_chain_builder *builder, struct hl_chain *out)
{
	bool has_ids = builder->ids.count;
	HL_TRY_ALLOC(!builder->failed && (!has_ids || hl_vec_resize(&builder->ids, builder->words.count)));
	*out = (struct hl_chain){ builder->words.items, has_ids ? builder->ids.items : NULL,
				  (uint32_t)builder->words.count };
	builder->words.count = builder->ids.count = 0;
	return NULL;
}
