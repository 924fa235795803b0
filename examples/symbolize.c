/* Names offsets in a binary, with their lines and inlined functions. The binary is a path if it has a slash,
 * and otherwise a build ID. Usage: symbolize BINARY HEX_OFFSET... */
#include <hotline/hotline.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct hotline_error *print_places(struct hotline_symbolizer *symbolizer,
					  const struct hotline_location *location)
{
	const struct hotline_frame *frame;
	const struct hotline_place *place = NULL;
	struct hotline_error *error = hotline_symbolize(symbolizer, location, &frame);
	if (!error)
		error = hotline_frame_places(frame, &place);
	for (; place; place = place->inlined_at)
		printf("0x%" PRIx64 " %s %s:%" PRIu32 "%s\n", frame->offset,
		       place->function ? place->function : "?", place->file ? place->file : "?", place->line,
		       place->inlined_at ? " (inlined)" : "");
	return error;
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		fprintf(stderr, "usage: %s PATH|BUILD_ID HEX_OFFSET...\n", argv[0]);
		return 2;
	}
	struct hotline_location location = { .size = sizeof location };
	if (strchr(argv[1], '/'))
		location.path = argv[1];
	else
		location.build_id = argv[1];

	struct hotline_symbolizer *symbolizer;
	struct hotline_error *error = hotline_symbolizer_open(NULL, &symbolizer);
	for (int i = 2; i < argc && !error; i++) {
		location.offset = strtoull(argv[i], NULL, 16);
		error = print_places(symbolizer, &location);
	}
	hotline_symbolizer_close(symbolizer);
	if (!error)
		return 0;
	fprintf(stderr, "error: %s\n", hotline_error_message(error));
	hotline_error_free(error);
	return EXIT_FAILURE;
}
