/* Unwinds the stack bytes on standard input, and prints how the stack ends and then its frames.
 *
 * Usage: unwind CPU [STEP NUMBER VALUE]...
 *	register NUMBER VALUE
 *	unmap START LENGTH
 *	path|contents|build-id|anonymous START WHAT */
#include "check.h"

#include <inttypes.h>

enum { MAPPING_LENGTH = 1 << 20 };

static void map(struct hotline_unwinder *unwinder, const char *kind, uint64_t start, const char *what)
{
	static char contents[MAPPING_LENGTH];
	struct hotline_mapping mapping = { .size = sizeof mapping, .start = start, .length = MAPPING_LENGTH };
	if (strcmp(kind, "path") == 0)
		mapping.path = what;
	if (strcmp(kind, "build-id") == 0)
		mapping.build_id = what;
	if (strcmp(kind, "anonymous") == 0)
		mapping.pid = strtoull(what, NULL, 10);
	if (strcmp(kind, "contents") == 0) {
		FILE *file = fopen(what, "r");
		mapping.contents = contents;
		mapping.contents_size = fread(contents, 1, sizeof contents, file);
		fclose(file);
	}
	SUCCEEDS(hotline_unwinder_map(unwinder, &mapping));
	memset(contents, 0, mapping.contents_size); /* the library must have copied them */
}

int main(int argc, char **argv)
{
	struct hotline_unwinder *unwinder;
	SUCCEEDS(hotline_unwinder_open(argv[1], NULL, &unwinder));
	uint64_t registers[64];
	char bytes[4096];
	struct hotline_snapshot snapshot = { sizeof snapshot, registers, bytes,
					     fread(bytes, 1, sizeof bytes, stdin), 0 };
	for (char **step = argv + 2; step + 3 <= argv + argc; step += 3) {
		uint64_t number = strtoull(step[1], NULL, 0), value = strtoull(step[2], NULL, 0);
		if (strcmp(step[0], "register") == 0) {
			registers[number] = value;
			snapshot.register_mask |= UINT64_C(1) << number;
		} else if (strcmp(step[0], "unmap") == 0) {
			SUCCEEDS(hotline_unwinder_unmap(unwinder, number, value));
		} else {
			map(unwinder, step[0], number, step[2]);
		}
	}

	const struct hotline_stack *stack;
	SUCCEEDS(hotline_unwind(unwinder, &snapshot, &stack));
	printf("%d\n", stack->end);
	for (size_t i = 0; i < stack->depth; i++) {
		const struct hotline_frame *frame = stack->frames[i];
		const char *function;
		SUCCEEDS(hotline_frame_function(frame, &function));
		printf("%s %#" PRIx64 " %s\n", function ? function : "?", frame->offset,
		       frame->is_return ? "return" : "exact");
	}
	hotline_unwinder_close(unwinder);
	return 0;
}
