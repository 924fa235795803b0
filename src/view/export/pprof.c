/* pprof's gzipped protocol buffer. A message's fields may be written one after another in any order, so each
 * sample, location or string is packed as a profile of its own and sent straight to the compressor.
 *
 * A merged profile has no one address space, so every mapping starts at 0 and an address is a file offset. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"
#include "import/pprof.pb-c.h"
#include "view/export/formats.h"
#include "view/export/subset.h"

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, ZLIB_MEMORY_LEVEL = 8, BLOCK_SIZE = 64 << 10, MAX_LABELS = 5 };

struct writer {
	const struct hl_export *export;
	struct hl_out *out;
	z_stream zlib;
	struct hl_out packed, text;
	struct hl_interner strings;
	bool lacks_memory;

	struct hl_subset images;
	HL_VEC(uint64_t) location_ids;
	HL_VEC(int64_t) values;
};

static void writer_deinit(struct writer *writer)
{
	deflateEnd(&writer->zlib);
	hl_out_deinit(&writer->packed);
	hl_out_deinit(&writer->text);
	hl_interner_deinit(&writer->strings);
	hl_subset_deinit(&writer->images);
	hl_vec_deinit(&writer->location_ids);
	hl_vec_deinit(&writer->values);
}

static void compress_packed(struct writer *writer, int flush)
{
	writer->zlib.next_in = (const uint8_t *)writer->packed.data;
	writer->zlib.avail_in = (uInt)writer->packed.size;
	do {
		uint8_t block[BLOCK_SIZE];
		writer->zlib.next_out = block;
		writer->zlib.avail_out = sizeof block;
		deflate(&writer->zlib, flush);
		hl_out_bytes(writer->out, block, sizeof block - writer->zlib.avail_out);
	} while (!writer->zlib.avail_out);
	writer->packed.size = 0;
}

static void send(struct writer *writer, const Pprof__Profile *part)
{
	char *room = hl_out_claim(&writer->packed, pprof__profile__get_packed_size(part));
	if (room)
		pprof__profile__pack(part, (uint8_t *)room);
	writer->lacks_memory |= !room;
	if (writer->packed.size >= BLOCK_SIZE)
		compress_packed(writer, Z_NO_FLUSH);
}

#define SEND_ONE(writer, field, item)                        \
	do {                                                 \
		Pprof__Profile part_ = PPROF__PROFILE__INIT; \
		__auto_type item_ = (item);                  \
		part_.field = &item_;                        \
		part_.n_##field = 1;                         \
		send(writer, &part_);                        \
	} while (0)

/* The number of `text` and `suffix` joined. NULL is "". */
static int64_t joined_string(struct writer *writer, const char *text, const char *suffix)
{
	writer->text.size = 0;
	hl_out_text(&writer->text, text ? text : "");
	hl_out_str(&writer->text, suffix);
	uint32_t number = hl_out_string(&writer->text)
				  ? hl_intern(&writer->strings, writer->text.data, writer->text.size)
				  : HL_NO_ID;
	writer->lacks_memory |= number == HL_NO_ID;
	return number;
}

static int64_t string(struct writer *writer, const char *text)
{
	return joined_string(writer, text, "");
}

/* Each measure has two values: its samples, and their periods. */
static void send_value_types(struct writer *writer)
{
	const struct hl_export *export = writer->export;
	Pprof__Profile head = PPROF__PROFILE__INIT;
	hl_vec_foreach (measure, &export->measures) {
		Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
		bool is_alone = export->measures.count == 1 && !hl_equal(measure->name, "samples");
		type.name = is_alone ? string(writer, "samples")
				     : joined_string(writer, measure->name, "_samples");
		type.unit = string(writer, "count");
		SEND_ONE(writer, value_types, &type);
		type.name = string(writer, measure->name);
		type.unit = string(writer, measure->unit == HL_UNIT_NS ? "nanoseconds" : "count");
		SEND_ONE(writer, value_types, &type);
		if (!head.default_value_type)
			head.default_value_type = type.name;
	}
	HL_AUTO_OUT struct hl_out trust = { 0 };
	hl_trust_describe(&export->trust[0], &trust);
	int64_t comment = string(writer, hl_out_string(&trust));
	head.comments = &comment;
	head.n_comments = 1;
	send(writer, &head);
}

struct labels {
	Pprof__Label items[MAX_LABELS], *pointers[MAX_LABELS];
	size_t count;
};

/* pprof drops a label whose text is empty and whose number is 0, so those are left out. */
static void add_label(struct writer *writer, struct labels *labels, const char *key, const char *text,
		      uint32_t number)
{
	if (text ? !*text : !number || number == UINT32_MAX)
		return;
	Pprof__Label *label = labels->pointers[labels->count] = &labels->items[labels->count];
	labels->count++;
	pprof__label__init(label);
	label->key = string(writer, key);
	label->text = string(writer, text);
	label->number = number;
}

static struct hl_error *send_sample(struct writer *writer, const struct hl_export_stack *stack)
{
	const struct hl_stack_tree *tree = &writer->export->tree;
	writer->location_ids.count = 0;
	for (uint32_t node = stack->node; node != HL_ROOT; node = tree->nodes.items[node].parent) {
		const struct hl_label_site *site = hl_node_site(tree, node);
		if (!site->inline_depth)
			HL_TRY_ALLOC(hl_vec_push(&writer->location_ids, (uint64_t)site->frame + 1));
	}
	writer->values.count = 0;
	HL_TRY_ALLOC(hl_vec_resize(&writer->values, 2 * writer->export->measures.count));
	writer->values.items[2 * stack->measure] = (int64_t)stack->weight.samples;
	writer->values.items[2 * stack->measure + 1] =
		(int64_t)HL_MIN(stack->weight.period, (uint64_t)INT64_MAX);

	struct labels labels = { .count = 0 };
	add_label(writer, &labels, "comm", stack->tally->origin->comm, 0);
	add_label(writer, &labels, "host", stack->tally->origin->host, 0);
	add_label(writer, &labels, "pid", NULL, stack->tally->origin->pid);
	add_label(writer, &labels, "tid", NULL, stack->tally->origin->tid);
	add_label(writer, &labels, "state", stack->event->is_waiting ? "waiting" : NULL, 0);

	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	sample.location_ids = writer->location_ids.items;
	sample.n_location_ids = writer->location_ids.count;
	sample.values = writer->values.items;
	sample.n_values = writer->values.count;
	sample.labels = labels.pointers;
	sample.n_labels = labels.count;
	SEND_ONE(writer, samples, &sample);
	return NULL;
}

/* A frame's sites were made together, so they lie side by side, outermost first. */
static struct hl_error *send_location(struct writer *writer, const struct hl_label_site *sites, size_t count)
{
	HL_AUTO_FREE Pprof__Line *lines = calloc(count, sizeof *lines);
	HL_AUTO_FREE Pprof__Line **pointers = calloc(count, sizeof *pointers);
	HL_TRY_ALLOC(lines && pointers);
	for (size_t i = 0; i < count; i++) {
		pprof__line__init(pointers[count - 1 - i] = &lines[i]);
		lines[i].function_id = sites[i].label;
		lines[i].line = sites[i].line;
	}
	struct hl_frame frame = hl_frames_get(hl_names_frames(writer->export->tree.names), sites->frame);
	Pprof__Location location = PPROF__LOCATION__INIT;
	location.id = (uint64_t)sites->frame + 1;
	location.address = hl_frame_lookup_offset(&frame).v;
	location.lines = pointers;
	location.n_lines = count;
	if (frame.image) {
		HL_TRY_ALLOC(hl_subset_add_pointer(&writer->images, frame.image));
		location.mapping_id = hl_subset_pointer_number(&writer->images, frame.image) + 1;
	}
	SEND_ONE(writer, locations, &location);
	return NULL;
}

static struct hl_error *send_locations(struct writer *writer)
{
	const struct hl_stack_tree *tree = &writer->export->tree;
	for (size_t first = HL_ROOT + 1, end; first < tree->sites.count; first = end) {
		for (end = first + 1; end < tree->sites.count && tree->sites.items[end].inline_depth;)
			end++;
		HL_TRY(send_location(writer, &tree->sites.items[first], end - first));
	}
	return NULL;
}

static void send_functions(struct writer *writer)
{
	for (size_t id = HL_ROOT + 1; id < writer->export->tree.labels.count; id++) {
		const struct hl_label *label = &writer->export->tree.labels.items[id];
		Pprof__Function function = PPROF__FUNCTION__INIT;
		function.id = id;
		function.name = string(writer, label->name);
		function.file = string(writer, label->file);
		/* Given the same name twice, pprof would shorten it as it does after demangling. */
		if (!label->function->is_inlined && label->function->symbol.name &&
		    !hl_equal(label->function->symbol.name, label->name))
			function.linked_name = string(writer, label->function->symbol.name);
		SEND_ONE(writer, functions, &function);
	}
}

static void send_mapping(struct writer *writer, size_t index)
{
	const struct hl_image_info *image = hl_image_info(hl_subset_pointer_at(&writer->images, index));
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	mapping.id = index + 1;
	mapping.end = UINT64_MAX;
	mapping.path = string(writer, image->path);
	mapping.build_id = string(writer, hl_build_id_format(&image->build_id).text);
	/* Otherwise pprof would look for the file and name the addresses again. */
	mapping.has_functions = mapping.has_files = mapping.has_lines = mapping.has_inlined_frames = true;
	SEND_ONE(writer, mappings, &mapping);
}

/* pprof takes the first mapping for the program: here, the first file that is not named as a library is. */
static struct hl_error *put_program_first(struct writer *writer)
{
	hl_vec_foreach (label, &writer->export->tree.labels) {
		const struct hl_image *image = label->function ? label->function->image : NULL;
		if (image && hl_image_info(image)->kind == HL_IMAGE_FILE &&
		    !strstr(label->function->dso, ".so")) {
			HL_TRY_ALLOC(hl_subset_add_pointer(&writer->images, image));
			break;
		}
	}
	return NULL;
}

struct hl_error *hl_write_pprof(const struct hl_export *export, struct hl_out *out)
{
	HL_CLEANUP(writer_deinit) struct writer writer = { .export = export, .out = out };
	HL_TRY_ALLOC(deflateInit2(&writer.zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, ZLIB_MEMORY_LEVEL,
				  Z_DEFAULT_STRATEGY) == Z_OK);
	string(&writer, "");
	send_value_types(&writer);
	hl_vec_foreach (stack, &export->stacks)
		HL_TRY(send_sample(&writer, stack));
	HL_TRY(put_program_first(&writer));
	HL_TRY(send_locations(&writer));
	send_functions(&writer);
	for (size_t i = 0; i < writer.images.members.count; i++)
		send_mapping(&writer, i);
	hl_vec_foreach (text, &writer.strings.keys)
		SEND_ONE(&writer, strings, (char *)text->data);
	HL_TRY_ALLOC(!writer.lacks_memory);
	compress_packed(&writer, Z_FINISH);
	return NULL;
}
