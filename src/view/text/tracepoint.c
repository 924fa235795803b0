#include "view/text/tracepoint.h"

#include <errno.h>
#include <event-parse.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/dynlib.h"
#include "base/mishap.h"
#include "base/text.h"
#include "perfdata/tracing.h"
#include "view/text/probe_hit.h"

// clang-format off
#define TRACEEVENT_FUNCTIONS(X) \
	X(tep_alloc) X(tep_free) X(tep_set_loglevel) X(tep_set_file_bigendian) X(tep_set_long_size) \
	X(tep_parse_format) X(tep_register_print_string) X(tep_set_function_resolver) X(tep_print_event) \
	X(trace_seq_init) X(trace_seq_reset) X(trace_seq_terminate) X(trace_seq_destroy)
// clang-format on
HL_DYNLIB_DEFINE(libtraceevent, HL_SONAME_TRACEEVENT, TRACEEVENT_FUNCTIONS)

/* The library trusts the offsets and lengths in formats and samples. Each has 16 bits, so a sample is
 * copied to zeroed memory in which an offset from a field's end, plus a length, cannot go astray. */
enum { FIELD_REACH = 1 << 16, PADDED_SIZE = 4 * FIELD_REACH };
enum { TRIAL_SIZE = 4096, TRIAL_SECONDS = 1 };

struct format {
	bool was_sought;
	struct tep_event *parsed; /* NULL if it is missing or damaged */
};

struct hl_tracepoints {
	struct hl_stream *stream;
	const struct hl_frames *frames;
	const struct hl_notifier *notifier;

	struct libtraceevent lib;
	struct tep_handle *tep; /* NULL until first use */
	struct hl_tracing tracing;
	HL_MAP(struct format) formats; /* by ID */
	struct trace_seq text;
	uint8_t *padded;
	const struct hl_sample *sample; /* being printed */
};

struct hl_error *hl_tracepoints_create(struct hl_stream *stream, const struct hl_frames *frames,
				       const struct hl_notifier *notifier, struct hl_tracepoints **out)
{
	HL_TRY_ALLOC(*out = malloc(sizeof **out));
	**out = (struct hl_tracepoints){ stream, frames, notifier };
	return NULL;
}

void hl_tracepoints_destroy(struct hl_tracepoints *tracepoints)
{
	if (!tracepoints)
		return;
	if (tracepoints->tep) {
		tracepoints->lib.trace_seq_destroy(&tracepoints->text);
		tracepoints->lib.tep_free(tracepoints->tep);
	}
	hl_tracing_deinit(&tracepoints->tracing);
	hl_map_deinit(&tracepoints->formats);
	free(tracepoints->padded);
	free(tracepoints);
}

/* For %ps and %pS. Moves `address` back to the function's start. */
static char *name_function(void *context, unsigned long long *address, char **module)
{
	struct hl_tracepoints *tracepoints = context;
	if (!tracepoints->sample)
		return NULL;
	hl_frame_id id = hl_stream_frame(tracepoints->stream, tracepoints->sample, PERF_RECORD_MISC_KERNEL,
					 (struct hl_addr){ *address });
	struct hl_frame frame =
		id == HL_NO_ID ? (struct hl_frame){ 0 } : hl_frames_get(tracepoints->frames, id);
	struct hl_symbol symbol;
	if (!frame.image || !hl_image_symbol(frame.image, frame.offset, &symbol))
		return NULL;
	*address -= frame.offset.v - symbol.start.v;
	*module = NULL;
	return (char *)symbol.name;
}

/* The kernel's constant strings, in lines of `0xADDRESS : "text"`. The library's own parser overruns a
 * damaged line, and it looks at the last two characters of any text. */
static struct hl_error *register_strings(struct hl_tracepoints *tracepoints)
{
	struct hl_bytes stored = tracepoints->tracing.printk_formats;
	HL_AUTO_FREE char *lines = strndup((const char *)stored.data, stored.size);
	HL_TRY_ALLOC(lines);
	for (char *rest = lines; rest;) {
		char *after = NULL;
		uint64_t address = strtoull(strsep(&rest, "\n"), &after, 16);
		const char *quoted = strchr(after, '"');
		if (quoted && strlen(quoted) >= strlen("\"ab\""))
			tracepoints->lib.tep_register_print_string(tracepoints->tep, quoted, address);
	}
	return NULL;
}

static struct hl_error *start_library(struct hl_tracepoints *tracepoints)
{
	const struct libtraceevent *lib = &tracepoints->lib;
	struct hl_tracing *tracing = &tracepoints->tracing;
	HL_TRY(libtraceevent_load(&tracepoints->lib));
	HL_TRY_ALLOC(tracepoints->padded = calloc(1, PADDED_SIZE));
	HL_TRY_ALLOC(tracepoints->tep = lib->tep_alloc());
	lib->trace_seq_init(&tracepoints->text);
	lib->tep_set_loglevel(TEP_LOG_NONE);
	HL_TRY_ALLOC(lib->tep_set_function_resolver(tracepoints->tep, name_function, tracepoints) == 0);

	/* The formats that come before any damage still serve; each of the others gets its own warning. */
	hl_error_destroy(hl_tracing_parse(hl_stream_recording(tracepoints->stream)->tracing_data, tracing));
	lib->tep_set_file_bigendian(tracepoints->tep,
				    tracing->big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	lib->tep_set_long_size(tracepoints->tep, tracing->long_size == 4 ? 4 : 8);
	return tracing->printk_formats.size ? register_strings(tracepoints) : NULL;
}

static bool fields_are_in_reach(const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		if (field->offset < 0 || field->size < 0 || field->offset > FIELD_REACH - field->size)
			return false;
	}
	return true;
}

/* With `as_pairs`, the event is printed as NAME=VALUE pairs and not by its own format. */
static struct tep_event *parse(struct hl_tracepoints *tracepoints, const struct hl_tracepoint_format *format,
			       bool as_pairs)
{
	struct tep_event *parsed = NULL;
	tracepoints->lib.tep_parse_format(tracepoints->tep, &parsed, (const char *)format->text.data,
					  format->text.size, format->system);
	if (!parsed || !fields_are_in_reach(parsed->format.common_fields) ||
	    !fields_are_in_reach(parsed->format.fields))
		return NULL;
	parsed->flags |= as_pairs ? TEP_EVENT_FL_PRINTRAW : 0;
	return parsed;
}

static void format_padded(struct hl_tracepoints *tracepoints, size_t size)
{
	struct tep_record record = { .data = tracepoints->padded, .size = (int)size };
	tracepoints->lib.trace_seq_reset(&tracepoints->text);
	tracepoints->lib.tep_print_event(tracepoints->tep, &tracepoints->text, &record, "%s", TEP_PRINT_INFO);
}

static void run_trial(struct hl_tracepoints *tracepoints, const struct hl_tracepoint_format *format,
		      bool as_pairs)
{
	close(STDERR_FILENO);
	prctl(PR_SET_DUMPABLE, 0);
	setrlimit(RLIMIT_CPU, &(struct rlimit){ TRIAL_SECONDS, TRIAL_SECONDS });
	tracepoints->sample = NULL;
	const struct tep_event *parsed = parse(tracepoints, format, as_pairs);
	for (int filling = 0; parsed && filling <= 1; filling++) {
		uint16_t id = tracepoints->tracing.big_endian ? htobe16((uint16_t)parsed->id)
							      : htole16((uint16_t)parsed->id);
		memset(tracepoints->padded, filling, TRIAL_SIZE);
		memcpy(tracepoints->padded, &id, sizeof id);
		format_padded(tracepoints, TRIAL_SIZE);
	}
}

/* The library crashes on some damaged formats, and on any that divides by a field that is zero. So each
 * format is first tried, on made-up data, in a copy of this process. */
static bool survives_trial(struct hl_tracepoints *tracepoints, const struct hl_tracepoint_format *format,
			   bool as_pairs)
{
	int ends[2];
	char sign_of_life = 0;
	if (pipe2(ends, O_CLOEXEC) != 0)
		return false;
	pid_t child = fork();
	if (!child) {
		run_trial(tracepoints, format, as_pairs);
		_exit(hl_mishap() || write(ends[1], &sign_of_life, 1) != 1 ? EXIT_FAILURE : EXIT_SUCCESS);
	}
	close(ends[1]);
	bool survived = TEMP_FAILURE_RETRY(read(ends[0], &sign_of_life, 1)) == 1;
	close(ends[0]);
	/* If the copy ran out of memory, the format is not to blame. */
	int status = 0;
	if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
	    WEXITSTATUS(status) == EXIT_FAILURE)
		hl_mishap_report(hl_error_nomem());
	return survived;
}

static struct tep_event *parse_format(struct hl_tracepoints *tracepoints, uint64_t wanted)
{
	hl_vec_foreach (format, &tracepoints->tracing.formats) {
		struct hl_bytes name;
		uint64_t id;
		if (!hl_tracepoint_identify(format, &name, &id) || id != wanted)
			continue;
		if (survives_trial(tracepoints, format, false))
			return parse(tracepoints, format, false);
		return survives_trial(tracepoints, format, true) ? parse(tracepoints, format, true) : NULL;
	}
	return NULL;
}

static struct hl_error *find_format(struct hl_tracepoints *tracepoints, const struct hl_event *event,
				    struct tep_event **out)
{
	*out = NULL;
	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		return NULL;
	if (!tracepoints->tep)
		HL_TRY(start_library(tracepoints));
	struct format *format = hl_map_insert(&tracepoints->formats, event->attr.config);
	HL_TRY_ALLOC(format);
	if (!format->was_sought) {
		*format = (struct format){ true, parse_format(tracepoints, event->attr.config) };
		if (!format->parsed)
			hl_warn(tracepoints->notifier,
				"the recording has no usable format for %s, so its fields are not shown",
				event->name);
	}
	*out = format->parsed;
	return NULL;
}

struct hl_error *hl_tracepoints_print(struct hl_tracepoints *tracepoints, const struct hl_sample *sample,
				      struct hl_out *out)
{
	struct tep_event *format = NULL;
	struct hl_bytes raw = sample->raw;
	if (raw.size >= sizeof(uint16_t))
		HL_TRY(find_format(tracepoints, sample->event, &format));
	/* The library picks the format again, by the ID that the data begins with. */
	if (!format || hl_load_u16(raw.data, tracepoints->tracing.big_endian) != format->id)
		return NULL;

	struct trace_seq *text = &tracepoints->text;
	tracepoints->sample = sample;
	memcpy(tracepoints->padded, raw.data, raw.size);
	format_padded(tracepoints, raw.size);
	memset(tracepoints->padded, 0, raw.size);
	HL_TRY_ALLOC(text->state == TRACE_SEQ__GOOD);
	while (text->len && text->buffer[text->len - 1] == '\n')
		text->len--;
	tracepoints->lib.trace_seq_terminate(text);
	hl_probe_hit_write(out, text->buffer, format,
			   hl_cursor_over(raw.data, raw.size, tracepoints->tracing.big_endian));
	return NULL;
}

struct hl_error *hl_tracepoints_print_field_names(struct hl_tracepoints *tracepoints,
						  const struct hl_event *event, struct hl_out *out)
{
	struct tep_event *format = NULL;
	HL_TRY(find_format(tracepoints, event, &format));
	for (const struct tep_format_field *field = format ? format->format.fields : NULL; field;
	     field = field->next) {
		hl_out_text(out, field->name);
		hl_out_repeat(out, ',', field->next != NULL);
	}
	return NULL;
}
