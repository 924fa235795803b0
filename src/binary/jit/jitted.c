/* The image of one load in a jitdump: one function, with its code, lines and unwind tables. */
#include "base/sort.h"
#include "base/text.h"
#include "binary/cfi/tables.h"
#include "binary/jit/jitdump.h"

/* Runtimes write their unwind tables as if they lay right after the code, at this alignment. */
enum { EH_FRAME_ALIGNMENT = 8 };
/* V8 adds to each line's address the size of the ELF header that `perf inject` once put before the code. */
enum { V8_LINE_BIAS = 64 };

struct line {
	uint64_t offset;
	struct hl_source_frame frame;
};

struct jitted {
	const struct hl_jitdump *dump;
	struct hl_jit_load load;
	const char *name;
	bool is_ambiguous, were_lines_read, were_tables_read;
	HL_VEC(struct line) lines;
	struct hl_unwind_tables *tables;
	struct hl_cursor code;
};

static void destroy(void *state)
{
	struct jitted *jitted = state;
	hl_vec_deinit(&jitted->lines);
	hl_unwind_tables_destroy(jitted->tables);
	free(jitted);
}

struct hl_error *hl_jitted_create(struct hl_image *holder, struct hl_jit_load *load)
{
	HL_AUTO_FREE struct jitted *jitted = malloc(sizeof *jitted);
	HL_TRY_ALLOC(jitted);
	*jitted = (struct jitted){ holder->state, *load };
	struct hl_image_spec spec = { HL_IMAGE_JITTED, holder->info.path, .pid = holder->spec.pid,
				      .store_key = holder->spec.store_key };
	HL_TRY(hl_images_add(holder->images, &spec, &load->image));
	load->image->state = HL_TAKE(jitted);
	load->image->bias = load->address;
	load->image->is_loaded = true;
	load->image->status.is_verified = holder->status.is_verified;
	return NULL;
}

void hl_jitted_set_ambiguous(struct hl_image *image)
{
	((struct jitted *)image->state)->is_ambiguous = true;
}

static bool symbol_at(struct hl_image *image, struct hl_file_off offset, struct hl_symbol *out)
{
	struct jitted *jitted = image->state;
	if (!jitted->name) {
		struct hl_cursor name = hl_jitdump_read(jitted->dump, jitted->load.name, &image->arena);
		jitted->name = name.left ? (const char *)name.at : "";
	}
	*out = (struct hl_symbol){
		*jitted->name ? jitted->name : NULL, { 0 }, jitted->load.code.size, jitted->is_ambiguous
	};
	return offset.v < out->size;
}

static void each_name(struct hl_image *image, struct hl_file_off from, hl_symbol_visitor *visit,
		      void *context)
{
	struct hl_symbol symbol;
	if (!from.v && symbol_at(image, from, &symbol) && symbol.name)
		visit(context, &symbol);
}

/* V8 calls a function "JS:*name SCRIPT:LINE:COLUMN". NULL for any other name. */
static const char *v8_script(struct hl_image *image, const char *name)
{
	bool is_v8 = name && (hl_starts_with(name, "JS:") || hl_starts_with(name, "LazyCompile:"));
	const char *space = is_v8 ? strrchr(name, ' ') : NULL;
	if (space)
		space = strstr(name, " /") ?: strstr(name, " file:") ?: space;
	char *script = space ? hl_arena_strdup(&image->arena, space + 1) : NULL;
	for (int numbers = 0; script && numbers < 2; numbers++)
		*(strrchr(script, ':') ?: strchr(script, '\0')) = '\0';
	return script;
}

/* Node 20 writes stray bytes in place of a script's name: the right number of them, but with NULs. */
static const char *read_v8_file(struct hl_cursor *entries, const char *script)
{
	struct hl_cursor ahead = *entries;
	const char *file = hl_read_string(&ahead);
	bool is_plausible =
		strlen(file) >= strlen("/a.js") && hl_text_size(file) == strlen(file) && strpbrk(file, "/:");
	if (is_plausible || hl_equal(file, script))
		return hl_read_string(entries);
	hl_read_bytes(entries, strlen(script) + 1);
	return script;
}

static struct hl_error *read_lines(struct hl_image *image, struct jitted *jitted)
{
	static const char same_file[] = "\xff";
	struct hl_symbol symbol;
	symbol_at(image, (struct hl_file_off){ 0 }, &symbol);
	const char *script = v8_script(image, symbol.name);
	struct hl_cursor entries = hl_jitdump_read(jitted->dump, jitted->load.lines, &image->arena);
	if (hl_read_u64(&entries) != jitted->load.address)
		return NULL;
	struct line line = { .frame.function = symbol.name };
	for (uint64_t count = hl_read_u64(&entries); count; count--) {
		line.offset = hl_read_u64(&entries) - jitted->load.address - (script ? V8_LINE_BIAS : 0);
		line.frame.line = hl_read_u32(&entries);
		hl_read_u32(&entries); /* the discriminator */
		const char *file = script ? read_v8_file(&entries, script) : hl_read_string(&entries);
		if (entries.overrun || line.offset > symbol.size) {
			jitted->lines.count = 0; /* no lines are better than wrong ones */
			return NULL;
		}
		if (!hl_equal(file, same_file))
			line.frame.file = file;
		HL_TRY_ALLOC(hl_vec_push(&jitted->lines, line));
	}
	HL_TRY_ALLOC(hl_vec_sort_by_key(&jitted->lines));
	return NULL;
}

static struct hl_source_frames frames_at(struct hl_image *image, struct hl_file_off offset)
{
	struct jitted *jitted = image->state;
	if (!jitted->were_lines_read)
		hl_warn_error(image->images->options.notifier, read_lines(image, jitted));
	jitted->were_lines_read = true;
	if (!jitted->lines.count)
		return (struct hl_source_frames){ 0 };
	/* The prologue comes before the first entry. */
	size_t count = hl_count_at_most(jitted->lines.items, jitted->lines.count, offset, offset.v);
	return (struct hl_source_frames){ &jitted->lines.items[count ? count - 1 : 0].frame, 1 };
}

static struct hl_bytes code_at(struct hl_image *image, struct hl_file_off offset, uint64_t size)
{
	struct jitted *jitted = image->state;
	if (!jitted->code.at)
		jitted->code = hl_jitdump_read(jitted->dump, jitted->load.code, &image->arena);
	if (offset.v >= jitted->code.left)
		return (struct hl_bytes){ 0 };
	return (struct hl_bytes){ jitted->code.at + offset.v,
				  (size_t)HL_MIN(size, jitted->code.left - offset.v) };
}

static struct hl_error *read_tables(struct hl_image *image, struct jitted *jitted)
{
	struct hl_cursor record = hl_jitdump_read(jitted->dump, jitted->load.unwinding, &image->arena);
	uint64_t size = hl_read_u64(&record), index_size = hl_read_u64(&record);
	hl_read_u64(&record); /* how much of it is mapped */
	struct hl_cursor eh_frame = hl_read_part(&record, size - index_size);
	if (!eh_frame.left)
		return NULL;
	struct hl_elf_section section = {
		{ eh_frame.at, eh_frame.left },
		{ image->bias + HL_ALIGN_UP((uint64_t)jitted->load.code.size, EH_FRAME_ALIGNMENT) },
	};
	return hl_unwind_tables_from_eh_frame(hl_jitdump_target(jitted->dump), section, &jitted->tables);
}

static struct hl_unwind_tables *unwind_tables(struct hl_image *image)
{
	struct jitted *jitted = image->state;
	if (!jitted->were_tables_read)
		hl_warn_error(image->images->options.notifier, read_tables(image, jitted));
	jitted->were_tables_read = true;
	return jitted->tables;
}

const struct hl_image_ops hl_jitted_ops = {
	.destroy_state = destroy,
	.symbol = symbol_at,
	.each_name = each_name,
	.frames = frames_at,
	.code = code_at,
	.unwind_tables = unwind_tables,
};
