/* Folded stacks: "main;parse;read 12" on each line, root first.
 *
 * Some tools write counts of samples and others write periods, and the file does not say which. The
 * difference matters to `diff`, whose noise follows from the number of samples. A clock's periods give
 * themselves away by a large common divisor, so the lines are gathered before any is emitted. */
#include <ctype.h>

#include "base/text.h"
#include "import/formats.h"

/* The kernel's timers sample no faster than this. */
enum { SHORTEST_CLOCK_PERIOD_NS = 10000, FEWEST_WEIGHTS_TO_JUDGE = 2, FEWEST_BAD_LINES_TO_JUDGE = 10 };

struct folded {
	struct hl_builder *builder;
	HL_VEC(hl_frame_id) stack;
	struct hl_interner stacks;
	HL_VEC(uint64_t) weights; /* by stack */
	uint64_t total;
	uint64_t lines, lines_with_two_numbers;
};

static void folded_deinit(struct folded *folded)
{
	hl_vec_deinit(&folded->stack);
	hl_interner_deinit(&folded->stacks);
	hl_vec_deinit(&folded->weights);
}

/* Where the number that is the last of several words begins, or NULL. */
static char *find_last_number(char *line, uint64_t *number)
{
	char *start = line + strlen(line);
	while (start > line && !isblank((unsigned char)start[-1]))
		start--;
	return start > line && hl_parse_unsigned(start, 10, number) ? start : NULL;
}

/* Cuts the weight off the end of `line`. */
static bool take_weight(char *line, uint64_t *weight)
{
	char *start = find_last_number(line, weight);
	if (!start)
		return false;
	while (start > line && isblank((unsigned char)start[-1]))
		start--;
	*start = '\0';
	return true;
}

static struct hl_error *push_frame(struct folded *folded, const char *name)
{
	bool is_kernel = hl_ends_with(name, "_[k]");
	struct hl_source_frame function = { *name && !hl_equal(name, HL_IMPORT_UNKNOWN) ? name : NULL };
	struct hl_imported_code code = {
		.path = is_kernel ? HL_KERNEL_NAME : NULL,
		.is_kernel = is_kernel,
		.functions = { &function, 1 },
	};
	hl_frame_id frame;
	HL_TRY(hl_builder_frame(folded->builder, &code, &frame));
	HL_TRY_ALLOC(hl_vec_push(&folded->stack, frame));
	return NULL;
}

static struct hl_error *add_stack(struct folded *folded, char *names, uint64_t weight)
{
	if (__builtin_add_overflow(folded->total, weight, &folded->total))
		return hl_error_new(HL_LIMIT, "its weights add up to more than 64 bits hold");
	folded->stack.count = 0;
	for (char *end = names + strlen(names); end;) {
		end = memrchr(names, ';', (size_t)(end - names));
		HL_TRY(push_frame(folded, end ? end + 1 : names));
		if (end)
			*end = '\0';
	}
	uint32_t stack =
		hl_intern(&folded->stacks, folded->stack.items, folded->stack.count * sizeof(hl_frame_id));
	HL_TRY_ALLOC(stack != HL_NO_ID &&
		     hl_vec_resize(&folded->weights, hl_interner_count(&folded->stacks)));
	folded->weights.items[stack] += weight;
	return NULL;
}

/* The weight of one sample. */
static uint64_t find_period(const struct folded *folded)
{
	uint64_t divisor = 0;
	hl_vec_foreach (weight, &folded->weights) {
		for (uint64_t other = *weight; other;) {
			uint64_t remainder = divisor % other;
			divisor = other;
			other = remainder;
		}
	}
	return folded->weights.count >= FEWEST_WEIGHTS_TO_JUDGE && divisor >= SHORTEST_CLOCK_PERIOD_NS
		       ? divisor
		       : 1;
}

static struct hl_error *emit_stacks(struct folded *folded)
{
	struct hl_imported_sample sample = { HL_IMPORTED_SAMPLE_INIT };
	HL_TRY(hl_builder_event(folded->builder, "samples", HL_IMPORTED_COUNT, 0, &sample.event));
	uint64_t period = find_period(folded);
	for (uint32_t stack = 0; stack < folded->weights.count; stack++) {
		sample.period = folded->weights.items[stack];
		sample.count = sample.period / period;
		sample.stack.frames = hl_interner_key(&folded->stacks, stack);
		sample.stack.depth =
			(uint32_t)(hl_interner_key_size(&folded->stacks, stack) / sizeof(hl_frame_id));
		HL_TRY(hl_builder_emit(folded->builder, &sample));
	}
	return NULL;
}

static struct hl_error *read_line(struct folded *folded, struct hl_import_input *input, char *line)
{
	uint64_t weight, other;
	if (*line == '#')
		return NULL;
	if (!take_weight(line, &weight)) {
		hl_import_input_reject(input, "a stack, a space and a whole number, as in \"main;work 12\"");
		return NULL;
	}
	folded->lines++;
	folded->lines_with_two_numbers += find_last_number(line, &other) != NULL;
	return weight ? add_stack(folded, line, weight) : NULL;
}

struct hl_error *hl_import_folded(struct hl_import_input *input, struct hl_builder *builder)
{
	HL_CLEANUP(folded_deinit) struct folded folded = { .builder = builder };
	for (;;) {
		char *line;
		HL_TRY(hl_import_input_line(input, &line));
		if (!line)
			break;
		HL_TRY(read_line(&folded, input, line + strspn(line, HL_BLANKS)));
	}
	/* Many kinds of text have some lines that end in a number. With nothing emitted, the file is refused.
	 */
	if (input->bad_lines >= FEWEST_BAD_LINES_TO_JUDGE && input->bad_lines > folded.lines / 2)
		return NULL;
	if (folded.lines >= FEWEST_WEIGHTS_TO_JUDGE && folded.lines_with_two_numbers == folded.lines)
		hl_warn(input->notifier,
			"%s: every line ends in two numbers, and the first is read as part of a name; "
			"if they are two runs' weights, give `hotline diff` a file for each",
			input->path);
	return emit_stacks(&folded);
}
