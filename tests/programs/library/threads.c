/* Reads and names one recording on several threads at once, each with handles of its own. It prints the
 * number of samples. Usage: threads RECORDING */
#include "check.h"

#include <pthread.h>

enum { THREADS = 3 };

struct work {
	const char *path;
	pthread_barrier_t *start;
	unsigned long samples, digest;
};

static void digest_text(struct work *work, const char *text)
{
	for (; text && *text; text++)
		work->digest = work->digest * 31 + (unsigned char)*text;
}

static void digest_frame(struct work *work, const struct hotline_frame *frame)
{
	const struct hotline_place *place;
	SUCCEEDS(hotline_frame_places(frame, &place));
	for (; place; place = place->inlined_at) {
		digest_text(work, place->function);
		digest_text(work, place->file);
		work->digest += place->line;
	}
}

/* A symbolizer must give a reader's frame the reader's name. */
static void symbolize_again(struct hotline_symbolizer *symbolizer, const struct hotline_frame *frame)
{
	struct hotline_location location = { sizeof location, frame->image, frame->build_id,
					     frame->is_return ? HOTLINE_RETURN_ADDRESS : 0, frame->offset };
	const struct hotline_frame *found, *found_again;
	SUCCEEDS(hotline_symbolize(symbolizer, &location, &found));
	SUCCEEDS(hotline_symbolize(symbolizer, &location, &found_again));
	CHECK(found == found_again);
	const struct hotline_place *first, *second;
	SUCCEEDS(hotline_frame_places(frame, &first));
	SUCCEEDS(hotline_frame_places(found, &second));
	CHECK(first->line == second->line);
	CHECK(first->function ? strcmp(first->function, second->function) == 0 : !second->function);
}

static void *read_recording(void *argument)
{
	struct work *work = argument;
	pthread_barrier_wait(work->start);
	struct hotline_reader *reader;
	struct hotline_symbolizer *symbolizer;
	SUCCEEDS(hotline_reader_open(work->path, NULL, &reader));
	SUCCEEDS(hotline_symbolizer_open(NULL, &symbolizer));
	const struct hotline_sample *sample;
	for (; SUCCEEDS(hotline_reader_next(reader, &sample)), sample; work->samples++) {
		for (size_t i = 0; i < sample->stack->depth; i++) {
			const struct hotline_frame *frame = sample->stack->frames[i];
			if (frame->is_kernel || !frame->image || frame->image[0] != '/')
				continue;
			digest_frame(work, frame);
			symbolize_again(symbolizer, frame);
		}
	}
	hotline_symbolizer_close(symbolizer);
	hotline_reader_close(reader);
	return NULL;
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	int open_files = count_entries("/proc/self/fd");
	pthread_barrier_t start;
	pthread_barrier_init(&start, NULL, THREADS);
	pthread_t threads[THREADS];
	struct work works[THREADS];
	for (int i = 0; i < THREADS; i++) {
		works[i] = (struct work){ .path = argv[1], .start = &start };
		CHECK(pthread_create(&threads[i], NULL, read_recording, &works[i]) == 0);
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i], NULL);
		CHECK(works[i].digest && works[i].digest == works[0].digest);
	}
	CHECK(count_entries("/proc/self/fd") == open_files);
	printf("%lu\n", works[0].samples);
	return 0;
}
