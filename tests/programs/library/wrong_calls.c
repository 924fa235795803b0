/* Calls each function wrongly, and checks the error. Usage: wrong_calls RECORDING BINARY */
#include "check.h"

#include <errno.h>

#define FAILS(call, code, words) fails(call, HOTLINE_ERROR_##code, words, __LINE__)
#define NO_SUCH_FILE "/nonexistent/file"

static void fails(struct hotline_error *error, enum hotline_code code, const char *words, int line)
{
	check(error, line, "no error");
	const char *message = hotline_error_message(error);
	check(hotline_error_code(error) == code && strstr(message, words), line, message);
	check(hotline_error_errno(error) == (code == HOTLINE_ERROR_SYSTEM ? ENOENT : 0), line, "errno");
	hotline_error_free(error);
}

static void size_options_wrongly(void)
{
	struct {
		struct hotline_options options;
		uint64_t newer_field;
	} newer = { .options.size = sizeof newer };
	struct hotline_symbolizer *symbolizer;
	SUCCEEDS(hotline_symbolizer_open(&newer.options, &symbolizer));
	hotline_symbolizer_close(symbolizer);
	newer.newer_field = 1;
	FAILS(hotline_symbolizer_open(&newer.options, &symbolizer), UNSUPPORTED, "field");
	CHECK(!symbolizer);

	struct hotline_options options = { 0 };
	FAILS(hotline_symbolizer_open(&options, &symbolizer), ARGUMENT, "options->size is 0");
	options.size = sizeof options - 1;
	FAILS(hotline_symbolizer_open(&options, &symbolizer), ARGUMENT, "options->size");
	options.size = SIZE_MAX;
	FAILS(hotline_symbolizer_open(&options, &symbolizer), ARGUMENT, "options->size");
	options = (struct hotline_options){ .size = sizeof options, .flags = HOTLINE_OFFLINE | 0x80 };
	FAILS(hotline_symbolizer_open(&options, &symbolizer), UNSUPPORTED, "flags 0x80");
	options = (struct hotline_options){ .size = sizeof options, .vmlinux = NO_SUCH_FILE };
	FAILS(hotline_symbolizer_open(&options, &symbolizer), SYSTEM, NO_SUCH_FILE);
}

static void read_wrongly(const char *recording, const char *binary)
{
	struct hotline_reader *reader;
	FAILS(hotline_reader_open(NULL, NULL, &reader), ARGUMENT, "path");
	FAILS(hotline_reader_open(recording, NULL, NULL), ARGUMENT, "reader");
	FAILS(hotline_reader_open(NO_SUCH_FILE, NULL, &reader), SYSTEM, NO_SUCH_FILE);
	FAILS(hotline_reader_open(binary, NULL, &reader), CORRUPT, "an ELF file");
	CHECK(!reader);

	const struct hotline_sample *sample;
	const struct hotline_summary *summary;
	FAILS(hotline_reader_next(NULL, &sample), ARGUMENT, "reader");
	FAILS(hotline_reader_summary(NULL, &summary), ARGUMENT, "reader");
	SUCCEEDS(hotline_reader_open(recording, NULL, &reader));
	FAILS(hotline_reader_next(reader, NULL), ARGUMENT, "sample");
	FAILS(hotline_reader_summary(reader, NULL), ARGUMENT, "summary");
	SUCCEEDS(hotline_reader_next(reader, &sample));

	const char *name;
	const struct hotline_place *place;
	FAILS(hotline_frame_function(NULL, &name), ARGUMENT, "frame");
	FAILS(hotline_frame_places(NULL, &place), ARGUMENT, "frame");
	FAILS(hotline_frame_function(sample->stack->frames[0], NULL), ARGUMENT, "name");
	FAILS(hotline_frame_places(sample->stack->frames[0], NULL), ARGUMENT, "innermost");
	CHECK(hotline_frame_trust(NULL) == HOTLINE_IMAGE_MISSING);
	hotline_reader_close(reader);
}

static void symbolize_wrongly(const char *recording, const char *binary)
{
	struct hotline_symbolizer *symbolizer;
	FAILS(hotline_symbolizer_open(NULL, NULL), ARGUMENT, "symbolizer");
	SUCCEEDS(hotline_symbolizer_open(NULL, &symbolizer));
	const struct hotline_frame *frame;
	struct hotline_location location = { .size = sizeof location };
	FAILS(hotline_symbolize(NULL, &location, &frame), ARGUMENT, "symbolizer");
	FAILS(hotline_symbolize(symbolizer, NULL, &frame), ARGUMENT, "location");
	FAILS(hotline_symbolize(symbolizer, &location, NULL), ARGUMENT, "frame");
	FAILS(hotline_symbolize(symbolizer, &location, &frame), ARGUMENT, "a path, a build ID or both");
	location.path = NO_SUCH_FILE;
	FAILS(hotline_symbolize(symbolizer, &location, &frame), SYSTEM, NO_SUCH_FILE);
	location.path = recording;
	FAILS(hotline_symbolize(symbolizer, &location, &frame), CORRUPT, "ELF");
	location.path = binary;
	location.build_id = "12g4";
	FAILS(hotline_symbolize(symbolizer, &location, &frame), ARGUMENT, "12g4");
	location.build_id = "0123456789abcdef0123456789abcdef01234567";
	FAILS(hotline_symbolize(symbolizer, &location, &frame), NOT_FOUND, "another build");
	location.build_id = NULL;
	location.flags = 2;
	FAILS(hotline_symbolize(symbolizer, &location, &frame), UNSUPPORTED, "flags");

	location.flags = 0;
	location.offset = UINT64_MAX;
	const struct hotline_place *place;
	SUCCEEDS(hotline_symbolize(symbolizer, &location, &frame));
	SUCCEEDS(hotline_frame_places(frame, &place));
	CHECK(!place->function && !place->file && !place->line && !place->inlined_at);
	hotline_symbolizer_close(symbolizer);
}

static void map_wrongly(struct hotline_unwinder *unwinder, const char *binary)
{
	struct hotline_mapping mapping = { .size = sizeof mapping, .start = 4096 };
	FAILS(hotline_unwinder_map(NULL, &mapping), ARGUMENT, "unwinder");
	FAILS(hotline_unwinder_map(unwinder, NULL), ARGUMENT, "mapping");
	FAILS(hotline_unwinder_map(unwinder, &mapping), ARGUMENT, "range");
	mapping.length = UINT64_MAX;
	FAILS(hotline_unwinder_map(unwinder, &mapping), ARGUMENT, "range");
	mapping.length = 4096;
	mapping.path = NO_SUCH_FILE;
	FAILS(hotline_unwinder_map(unwinder, &mapping), SYSTEM, NO_SUCH_FILE);
	mapping.path = binary;
	mapping.contents_size = 1;
	FAILS(hotline_unwinder_map(unwinder, &mapping), ARGUMENT, "do not agree");
	mapping.contents = "x";
	FAILS(hotline_unwinder_map(unwinder, &mapping), ARGUMENT, "not both");
	FAILS(hotline_unwinder_unmap(NULL, 0, 1), ARGUMENT, "unwinder");
	FAILS(hotline_unwinder_unmap(unwinder, 2, UINT64_MAX), ARGUMENT, "range");
	SUCCEEDS(hotline_unwinder_unmap(unwinder, 0, 1));
}

static void unwind_wrongly(const char *binary)
{
	struct hotline_unwinder *unwinder;
	FAILS(hotline_unwinder_open(NULL, NULL, &unwinder), ARGUMENT, "cpu");
	FAILS(hotline_unwinder_open("s390x", NULL, NULL), ARGUMENT, "unwinder");
	FAILS(hotline_unwinder_open("vax", NULL, &unwinder), UNSUPPORTED, "vax");
	SUCCEEDS(hotline_unwinder_open("s390x", NULL, &unwinder));
	map_wrongly(unwinder, binary);

	const struct hotline_stack *stack;
	struct hotline_snapshot snapshot = { .size = sizeof snapshot };
	FAILS(hotline_unwind(NULL, &snapshot, &stack), ARGUMENT, "unwinder");
	FAILS(hotline_unwind(unwinder, NULL, &stack), ARGUMENT, "snapshot");
	FAILS(hotline_unwind(unwinder, &snapshot, NULL), ARGUMENT, "stack");
	FAILS(hotline_unwind(unwinder, &snapshot, &stack), ARGUMENT, "registers");
	snapshot.registers = (const uint64_t[64]){ 0 };
	FAILS(hotline_unwind(unwinder, &snapshot, &stack), ARGUMENT, "33, the program counter, and 15");
	snapshot.register_mask = UINT64_MAX;
	SUCCEEDS(hotline_unwind(unwinder, &snapshot, &stack));
	CHECK(stack->depth == 0 && stack->end == HOTLINE_STACK_CUT_NO_REGISTERS);
	snapshot.stack_size = 8;
	FAILS(hotline_unwind(unwinder, &snapshot, &stack), ARGUMENT, "snapshot->stack");
	hotline_unwinder_close(unwinder);
}

static void record_wrongly(void)
{
	struct hotline_outcome *outcome;
	struct hotline_command command = { .size = sizeof command };
	FAILS(hotline_record(NULL, NULL, &outcome), ARGUMENT, "command");
	FAILS(hotline_record(&command, NULL, &outcome), ARGUMENT, "argv");
	command.argv = (const char *const[]){ NULL };
	FAILS(hotline_record(&command, NULL, &outcome), ARGUMENT, "argv[0]");
	command.argv = (const char *const[]){ NO_SUCH_FILE, NULL };
	FAILS(hotline_record(&command, NULL, NULL), ARGUMENT, "outcome");
	FAILS(hotline_record(&command, NULL, &outcome), SYSTEM, "cannot run " NO_SUCH_FILE);
	command.argv = (const char *const[]){ "touch", "ran", NULL };
	command.output = NO_SUCH_FILE;
	FAILS(hotline_record(&command, NULL, &outcome), SYSTEM, "creating " NO_SUCH_FILE);
	CHECK(!outcome);
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	int open_files = count_entries("/proc/self/fd");
	size_options_wrongly();
	read_wrongly(argv[1], argv[2]);
	symbolize_wrongly(argv[1], argv[2]);
	unwind_wrongly(argv[2]);
	record_wrongly();
	hotline_error_free(NULL);
	hotline_reader_close(NULL);
	hotline_symbolizer_close(NULL);
	hotline_unwinder_close(NULL);
	hotline_outcome_free(NULL);
	CHECK(count_entries("/proc/self/fd") == open_files);
	return 0;
}
