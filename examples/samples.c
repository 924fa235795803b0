/* Prints each sample of a recording with its stack. Usage: samples [--lines] perf.data */
#include <hotline/hotline.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(struct hotline_error *error)
{
	if (!error)
		return;
	fprintf(stderr, "error: %s\n", hotline_error_message(error));
	hotline_error_free(error);
	exit(EXIT_FAILURE);
}

static void warn(void *context, const char *message)
{
	fprintf(context, "warning: %s\n", message);
}

static const char *known(const char *text)
{
	return text ? text : "?";
}

static void print_frame(const struct hotline_frame *frame, bool with_lines)
{
	const char *function;
	check(hotline_frame_function(frame, &function));
	printf("\t%s %s+0x%" PRIx64 " %s\n", known(function), known(frame->image), frame->offset,
	       known(frame->build_id));
	if (!with_lines)
		return;
	const struct hotline_place *place;
	for (check(hotline_frame_places(frame, &place)); place; place = place->inlined_at)
		printf("\t\t%s %s:%" PRIu32 "\n", known(place->function), known(place->file), place->line);
}

static const char *verdict(enum hotline_stack_end end)
{
	if (end == HOTLINE_STACK_UNCHECKED)
		return "unchecked";
	return end <= HOTLINE_STACK_RECONSTRUCTED ? "whole" : "cut";
}

static void print_sample(const struct hotline_sample *sample, bool with_lines)
{
	printf("%s %" PRIu32 "/%" PRIu32 " [%" PRId32 "] %" PRIu64 " %" PRIu64 " %s %s\n", sample->comm,
	       sample->pid, sample->tid, (int32_t)sample->cpu, sample->time, sample->period, sample->event,
	       verdict(sample->stack->end));
	for (size_t i = 0; i < sample->stack->depth; i++)
		print_frame(sample->stack->frames[i], with_lines);
}

int main(int argc, char **argv)
{
	bool with_lines = argc > 1 && strcmp(argv[1], "--lines") == 0;
	if (argc != 2 + with_lines) {
		fprintf(stderr, "usage: %s [--lines] RECORDING\n", argv[0]);
		return 2;
	}
	struct hotline_options options = { .size = sizeof options, .warn = warn, .warn_context = stderr };
	struct hotline_reader *reader;
	check(hotline_reader_open(argv[argc - 1], &options, &reader));
	for (;;) {
		const struct hotline_sample *sample;
		check(hotline_reader_next(reader, &sample));
		if (!sample)
			break;
		print_sample(sample, with_lines);
	}

	const struct hotline_summary *summary;
	check(hotline_reader_summary(reader, &summary));
	printf("# %s, %s, %s: %" PRIu64 " samples lost\n", known(summary->hostname), known(summary->cpu),
	       known(summary->os_release), summary->lost_samples);
	hotline_reader_close(reader);
	return 0;
}
