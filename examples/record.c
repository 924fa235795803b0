/* Samples a command, and ends with its status. Usage: record OUTPUT FREQUENCY COMMAND [ARGUMENT...] */
#include <hotline/hotline.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void warn(void *context, const char *message)
{
	fprintf(context, "warning: %s\n", message);
}

int main(int argc, char **argv)
{
	if (argc < 4) {
		fprintf(stderr, "usage: %s OUTPUT FREQUENCY COMMAND [ARGUMENT...]\n", argv[0]);
		return 2;
	}
	struct hotline_command command = { .size = sizeof command,
					   .argv = (const char *const *)argv + 3,
					   .output = argv[1],
					   .frequency = strtoul(argv[2], NULL, 10) };
	struct hotline_options options = { .size = sizeof options, .warn = warn, .warn_context = stderr };
	struct hotline_outcome *outcome;
	struct hotline_error *error = hotline_record(&command, &options, &outcome);
	if (error) {
		fprintf(stderr, "error: %s\n", hotline_error_message(error));
		hotline_error_free(error);
		return EXIT_FAILURE;
	}
	fprintf(stderr, "%" PRIu64 " samples, %" PRIu64 " lost\n", outcome->samples, outcome->lost_samples);
	int status = outcome->signal ? 128 + outcome->signal : outcome->exit_status;
	hotline_outcome_free(outcome);
	return status;
}
