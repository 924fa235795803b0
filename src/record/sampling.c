#include "record/sampling.h"

#include "base/text.h"

/* A record's size has 16 bits. The kernel trims a dump to what the other fields leave. */
enum { MAX_DUMP_SIZE = 65528 };

static struct hl_error *parse_detail(const char *word, struct hl_stack_request *out)
{
	uint64_t number;
	bool is_number = hl_parse_unsigned(word, 0, &number) && number;
	if (out->mode == HL_STACKS_UNWOUND) {
		if (!is_number || number > MAX_DUMP_SIZE)
			return hl_error_new(HL_USAGE, "the size of a stack dump is from 1 to %d, not '%s'",
					    MAX_DUMP_SIZE, word);
		out->dump_size = (uint32_t)HL_ALIGN_UP(number, sizeof(uint64_t));
	} else if (out->mode == HL_STACKS_FRAME_POINTERS && hl_equal(word, "defer")) {
		out->is_deferred = true;
	} else if (out->mode == HL_STACKS_FRAME_POINTERS && is_number && number <= UINT16_MAX) {
		out->max_depth = (uint16_t)number;
	} else {
		return hl_error_new(HL_USAGE, "'%s' does not go with this mode", word);
	}
	return NULL;
}

struct hl_error *hl_stack_request_parse(const char *text, struct hl_stack_request *out)
{
	static const struct {
		const char *name;
		enum hl_stack_mode mode;
	} modes[] = { { "dwarf", HL_STACKS_UNWOUND },
		      { "fp", HL_STACKS_FRAME_POINTERS },
		      { "lbr", HL_STACKS_LBR },
		      { "none", HL_STACKS_NONE },
		      { "no", HL_STACKS_NONE } };

	HL_AUTO_FREE char *words = strdup(text);
	HL_TRY_ALLOC(words);
	char *rest = words;
	const char *name = strsep(&rest, ",");
	*out = (struct hl_stack_request){ 0 };
	for (size_t i = 0; i < HL_COUNT_OF(modes); i++) {
		if (hl_equal(name, modes[i].name))
			out->mode = modes[i].mode;
	}
	if (out->mode == HL_STACKS_DEFAULT)
		return hl_error_new(HL_USAGE, "'%s' is not one of dwarf, fp, lbr and none", name);
	while (rest)
		HL_TRY(parse_detail(strsep(&rest, ","), out));
	return NULL;
}
