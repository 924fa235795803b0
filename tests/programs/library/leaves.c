/* Prints each sample's innermost function, and how far it can be trusted. It ends with 1 on an error.
 * Usage: leaves RECORDING [warn | symfs FOLDER | store FOLDER] */
#include "check.h"

static void warn(void *context, const char *message)
{
	fprintf(context, "%s\n", message);
}

static void print_leaf(const struct hotline_frame *frame)
{
	static const char *const trusts[] = { "verified", "unverified", "missing", "changed", "damaged" };
	const char *function;
	SUCCEEDS(hotline_frame_function(frame, &function));
	printf("%s %s %s\n", function ? function : "?", trusts[hotline_frame_trust(frame)],
	       frame->is_kernel ? "kernel" : "user");
}

int main(int argc, char **argv)
{
	struct hotline_options options = { .size = sizeof options, .warn_context = stderr };
	if (argc == 3)
		options.warn = warn;
	if (argc == 4)
		*(strcmp(argv[2], "symfs") == 0 ? &options.symfs : &options.store) = argv[3];
	struct hotline_reader *reader;
	struct hotline_error *error = hotline_reader_open(argv[1], &options, &reader);
	/* The library may not have kept these pointers. */
	for (int i = 1; i < argc; i++)
		argv[i][0] = '\0';
	memset(&options, 0, sizeof options);

	const struct hotline_sample *sample;
	while (!error && !(error = hotline_reader_next(reader, &sample)) && sample)
		print_leaf(sample->stack->frames[0]);
	if (reader) {
		SUCCEEDS(hotline_reader_next(reader, &sample));
		CHECK(!sample);
	}
	int status = error != NULL;
	hotline_error_free(error);
	hotline_reader_close(reader);
	return status;
}
