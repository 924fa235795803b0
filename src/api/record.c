#include "api/boundary.h"
#include "api/recorder_process.h"
#include "base/text.h"

static struct hl_error *record(const struct hotline_command *command, const struct hotline_options *options,
			       struct hotline_outcome **outcome)
{
	HL_REQUIRE_RESULT(outcome);
	struct hotline_command given;
	struct hotline_options settings;
	HL_TRY(HL_COPY_SIZED(command, frequency, &given));
	HL_TRY(hl_copy_options(options, &settings));
	/* Without a command the recorder would watch the whole machine. */
	HL_REQUIRE(command->argv);
	HL_REQUIRE(command->argv[0]);

	HL_AUTO_FREE struct hotline_outcome *ended = malloc(sizeof *ended);
	HL_TRY_ALLOC(ended);
	struct hl_notifier notifier = { .warn = settings.warn, .context = settings.warn_context };
	const char *output = given.output ?: "perf.data";
	struct hl_recorder_options recording = {
		.session = { .sampling.frequency = given.frequency,
			     .command = (char *const *)given.argv,
			     .command_output_to_stderr = hl_equal(output, "-"),
			     .keeps_files = true,
			     .store = settings.store,
			     .notifier = &notifier },
		.path = output,
		.argv = (char *const *)given.argv,
	};
	struct hl_recorder_result result = { 0 };
	HL_TRY(hl_recorder_run_apart(&recording, &result));
	*ended = (struct hotline_outcome){ result.ending.exit_status, result.ending.signal, result.samples,
					   result.lost_samples };
	*outcome = HL_TAKE(ended);
	return NULL;
}

struct hotline_error *hotline_record(const struct hotline_command *command,
				     const struct hotline_options *options, struct hotline_outcome **outcome)
{
	return hl_publish(record(command, options, outcome));
}

void hotline_outcome_free(struct hotline_outcome *outcome)
{
	free(outcome);
}
