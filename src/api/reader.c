#include "perfdata/reader.h"

#include "api/frame.h"
#include "api/stack.h"
#include "stream/stream.h"

struct hotline_reader {
	struct hl_context context;
	struct hl_reader *file;
	struct hl_stream *stream;
	const struct hl_hit *hits; /* of the current record, that are yet to be given */
	uint32_t hits_left;
	bool has_ended;

	struct hl_lent_stack stack;
	struct hotline_sample sample;
	struct hotline_summary summary;
};

void hotline_reader_close(struct hotline_reader *reader)
{
	if (!reader)
		return;
	hl_stream_destroy(reader->stream);
	hl_reader_destroy(reader->file);
	hl_context_deinit(&reader->context);
	hl_vec_deinit(&reader->stack.frames);
	free(reader);
}
HL_DEFINE_HANDLE(hotline_reader)

static struct hl_error *open_reader(const char *path, const struct hotline_options *options,
				    struct hotline_reader **reader)
{
	HL_REQUIRE_RESULT(reader);
	HL_REQUIRE(path);
	HL_OWNED(hotline_reader) *opened = calloc(1, sizeof *opened);
	HL_TRY_ALLOC(opened);
	struct hl_context *context = &opened->context;
	HL_TRY(hl_context_init(context, options));
	HL_TRY_ALLOC(path = hl_intern_string(&context->strings, path));
	HL_TRY(hl_reader_open(path, &context->notifier, &opened->file));
	struct hl_stream_options streaming = { .images = context->images,
					       .frames = &context->frames,
					       .notifier = &context->notifier };
	HL_TRY(hl_stream_create(hl_reader_source(opened->file), &streaming, &opened->stream));
	*reader = HL_TAKE(opened);
	return NULL;
}

struct hotline_error *hotline_reader_open(const char *path, const struct hotline_options *options,
					  struct hotline_reader **reader)
{
	return hl_publish(open_reader(path, options, reader));
}

static struct hl_error *describe_hit(struct hotline_reader *reader, const struct hl_hit *hit)
{
	struct hl_stack stack = hit->stack.depth ? hit->stack : (struct hl_stack){ &hit->leaf, 1 };
	HL_TRY_ALLOC(hl_vec_resize(&reader->stack.frames, stack.depth));
	for (uint32_t i = 0; i < stack.depth; i++)
		HL_TRY(hl_publish_frame(&reader->context, stack.frames[i], &reader->stack.frames.items[i]));
	reader->sample = (struct hotline_sample){
		.event = hit->event->name,
		.comm = hit->comm,
		.stack = hl_lend_stack(&reader->stack, hit->stack_end),
		.time = hit->sample->time,
		.period = hit->period,
		.pid = hit->sample->pid,
		.tid = hit->sample->tid,
		.cpu = hit->sample->cpu,
	};
	return NULL;
}

/* Leaves `*sample` alone at the end. */
static struct hl_error *advance(struct hotline_reader *reader, const struct hotline_sample **sample)
{
	while (!reader->hits_left) {
		const struct hl_item *item;
		HL_TRY(hl_stream_next(reader->stream, &item));
		if (!item)
			return NULL;
		reader->hits = item->hits;
		reader->hits_left = item->hit_count;
	}
	reader->hits_left--;
	HL_TRY(describe_hit(reader, reader->hits++));
	*sample = &reader->sample;
	return NULL;
}

static struct hl_error *next_sample(struct hotline_reader *reader, const struct hotline_sample **sample)
{
	HL_REQUIRE_RESULT(sample);
	HL_REQUIRE(reader);
	struct hl_error *error = reader->has_ended ? NULL : advance(reader, sample);
	reader->has_ended = !*sample;
	return error;
}

struct hotline_error *hotline_reader_next(struct hotline_reader *reader, const struct hotline_sample **sample)
{
	return hl_publish(next_sample(reader, sample));
}

static struct hl_error *summarize(struct hotline_reader *reader, const struct hotline_summary **summary)
{
	HL_REQUIRE_RESULT(summary);
	HL_REQUIRE(reader);
	const struct hl_recording *recording = hl_stream_recording(reader->stream);
	reader->summary =
		(struct hotline_summary){ recording->arch, recording->hostname, recording->os_release,
					  hl_stream_totals(reader->stream).lost_samples };
	*summary = &reader->summary;
	return NULL;
}

struct hotline_error *hotline_reader_summary(struct hotline_reader *reader,
					     const struct hotline_summary **summary)
{
	return hl_publish(summarize(reader, summary));
}
