/* The table ("pclntab") has a header, lists of names and files, a sorted list of functions, and for each
 * function some tables from program counter to a value: its file, its line, its innermost inlined call.
 *
 * Two things lie outside it, in the runtime's record of the module: the address that functions count
 * from, and the one that their lists of inlined calls count from. A stripped program has no symbol for
 * that record, but it is known by its first words, which point into the table. */
#include "binary/go/table.h"

#include "base/vec.h"

#define MAGIC_1_18 0xfffffff0u
#define MAGIC_1_20 0xfffffff1u

enum {
	INLINED_CALL_TABLE = 2, /* among a function's value tables */
	INLINED_CALL_DATA = 3,	/* among its data */
	MODULE_TEXT_WORD = 22,
	MAX_INLINED_DEPTH = 256,
};

/* What differs between versions: byte offsets, and one word of the module's record. */
struct layout {
	uint8_t function_gap; /* between a function's first file and its count of data */
	uint8_t call_size, call_name, call_parent;
	uint8_t module_data_word;
};

static const struct layout layout_1_18 = { 3, 20, 12, 16, 38 };
static const struct layout layout_1_20 = { 7, 16, 4, 8, 40 };

struct hl_go_table {
	const struct layout *layout;
	uint8_t instruction_size, word_size;
	uint64_t function_count;
	uint64_t vaddr, names_vaddr, text;
	struct hl_cursor names, unit_files, files, values, functions;
	struct hl_cursor data; /* empty if the module's record was not found */
	HL_VEC(struct hl_source_frame) frames;
};

struct function {
	uint32_t start, end; /* from the start of the text */
	const char *name;
	uint32_t file_table, line_table, call_table, first_file;
	uint32_t calls; /* offset in the data */
};

static struct hl_cursor skip(struct hl_cursor c, uint64_t offset)
{
	hl_read_bytes(&c, offset);
	return c;
}

static uint32_t u32_at(struct hl_cursor c, uint64_t offset, uint32_t if_absent)
{
	hl_read_bytes(&c, offset);
	uint32_t value = hl_read_u32(&c);
	return c.overrun ? if_absent : value;
}

static const char *string_at(struct hl_cursor c, uint32_t offset)
{
	hl_read_bytes(&c, offset);
	const char *string = hl_read_string(&c);
	return *string ? string : NULL;
}

static bool read_header(struct hl_go_table *table, const struct hl_cursor whole, uint64_t vaddr)
{
	struct hl_cursor c = whole;
	uint32_t magic = hl_read_u32(&c);
	if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || hl_read_u16(&c))
		return false;
	table->layout = magic == MAGIC_1_18 ? &layout_1_18 : &layout_1_20;
	table->instruction_size = hl_read_u8(&c);
	if (hl_read_u8(&c) != table->word_size)
		return false;
	table->function_count = hl_read_word(&c, table->word_size);
	hl_read_word(&c, table->word_size);		  /* the number of files */
	table->text = hl_read_word(&c, table->word_size); /* 0 from Go 1.26 on */
	struct hl_cursor *parts[] = { &table->names, &table->unit_files, &table->files, &table->values,
				      &table->functions };
	for (size_t i = 0; i < HL_COUNT_OF(parts); i++)
		*parts[i] = skip(whole, hl_read_word(&c, table->word_size));
	table->vaddr = vaddr;
	table->names_vaddr = vaddr + whole.left - table->names.left;
	return !c.overrun && table->function_count &&
	       table->function_count < table->functions.left / sizeof(uint64_t);
}

static struct hl_cursor read_section(struct hl_elf *elf, const char *name, uint64_t *vaddr)
{
	struct hl_elf_section section = { 0 };
	hl_elf_section(elf, name, &section);
	*vaddr = section.vaddr.v;
	return hl_cursor_over(section.bytes.data, section.bytes.size, hl_elf_info(elf)->big_endian);
}

/* A C linker may merge the table into the last of these sections. */
static bool find_header(struct hl_go_table *table, struct hl_elf *elf)
{
	static const char *const sections[] = { ".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro" };
	for (size_t i = 0; i < HL_COUNT_OF(sections); i++) {
		uint64_t vaddr;
		for (struct hl_cursor c = read_section(elf, sections[i], &vaddr); c.left;
		     c = skip(c, table->word_size), vaddr += table->word_size)
			if (read_header(table, c, vaddr))
				return true;
	}
	return false;
}

static uint64_t word_at(const struct hl_go_table *table, struct hl_cursor c, size_t index)
{
	hl_read_array(&c, index, table->word_size);
	return hl_read_word(&c, table->word_size);
}

static void find_module(struct hl_go_table *table, struct hl_elf *elf)
{
	static const char *const sections[] = { ".go.module", ".noptrdata" };
	for (size_t i = 0; i < HL_COUNT_OF(sections); i++) {
		uint64_t vaddr;
		for (struct hl_cursor c = read_section(elf, sections[i], &vaddr); c.left;
		     c = skip(c, table->word_size)) {
			if (word_at(table, c, 0) != table->vaddr ||
			    word_at(table, c, 1) != table->names_vaddr)
				continue;
			table->text = word_at(table, c, MODULE_TEXT_WORD);
			struct hl_bytes data = hl_elf_bytes_at(
				elf,
				(struct hl_elf_vaddr){ word_at(table, c, table->layout->module_data_word) });
			table->data = hl_cursor_over(data.data, data.size, c.big_endian);
			return;
		}
	}
}

struct hl_error *hl_go_table_open(struct hl_elf *elf, struct hl_go_table **out)
{
	*out = NULL;
	struct hl_go_table table = { .word_size = hl_elf_info(elf)->word_size };
	if (!hl_elf_has_section(elf, ".go.buildinfo") || !find_header(&table, elf))
		return NULL;
	find_module(&table, elf);
	if (!table.text)
		return hl_error_new(HL_UNSUPPORTED, "%s: cannot tell where the functions of Go's table begin",
				    hl_elf_info(elf)->path);
	HL_TRY_ALLOC(*out = malloc(sizeof **out));
	**out = table;
	return NULL;
}

void hl_go_table_destroy(struct hl_go_table *table)
{
	if (!table)
		return;
	hl_vec_deinit(&table->frames);
	free(table);
}

size_t hl_go_function_count(const struct hl_go_table *table)
{
	return (size_t)table->function_count;
}

/* The list has a start and the offset of a record for each function, and then the end of the last. */
static uint32_t start_of(const struct hl_go_table *table, size_t index)
{
	return u32_at(table->functions, index * sizeof(uint64_t), 0);
}

static bool read_function(const struct hl_go_table *table, size_t index, struct function *out)
{
	uint32_t record = u32_at(table->functions, index * sizeof(uint64_t) + sizeof(uint32_t), UINT32_MAX);
	struct hl_cursor c = skip(table->functions, record);
	out->start = hl_read_u32(&c);
	out->end = start_of(table, index + 1);
	out->name = string_at(table->names, hl_read_u32(&c));
	hl_read_array(&c, 3, sizeof(uint32_t)); /* arguments, deferred calls, the stack pointer's table */
	out->file_table = hl_read_u32(&c);
	out->line_table = hl_read_u32(&c);
	uint32_t table_count = hl_read_u32(&c);
	out->first_file = hl_read_u32(&c);
	hl_read_bytes(&c, table->layout->function_gap);
	uint8_t data_count = hl_read_u8(&c);
	struct hl_cursor tables = hl_read_part(&c, (uint64_t)table_count * sizeof(uint32_t));
	struct hl_cursor data = hl_read_part(&c, (uint64_t)data_count * sizeof(uint32_t));
	out->call_table = u32_at(tables, INLINED_CALL_TABLE * sizeof(uint32_t), 0);
	out->calls = u32_at(data, INLINED_CALL_DATA * sizeof(uint32_t), UINT32_MAX);
	return !c.overrun && out->name && out->start == start_of(table, index) && out->start < out->end;
}

bool hl_go_function_at(const struct hl_go_table *table, size_t index, struct hl_go_function *out)
{
	struct function function;
	if (!read_function(table, index, &function))
		return false;
	*out = (struct hl_go_function){ function.name,
					{ table->text + function.start },
					function.end - function.start };
	return true;
}

/* A value table is pairs of a zigzag change to the value and the length of code for which it then holds.
 * Gives UINT32_MAX, which is also the value before the first change, if it does not reach `offset`. */
static uint32_t value_at(const struct hl_go_table *table, uint32_t values, uint32_t offset)
{
	struct hl_cursor c = skip(table->values, values);
	uint32_t value = UINT32_MAX;
	for (uint64_t end = 0; values && c.left;) {
		uint32_t change = (uint32_t)hl_read_uleb(&c);
		if (!change && end)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += hl_read_uleb(&c) * table->instruction_size;
		if (offset < end)
			return value;
	}
	return UINT32_MAX;
}

static struct hl_source_frame place_at(const struct hl_go_table *table, const struct function *function,
				       uint32_t offset)
{
	uint32_t file = value_at(table, function->file_table, offset);
	uint32_t line = value_at(table, function->line_table, offset);
	if (file == UINT32_MAX || line == UINT32_MAX)
		return (struct hl_source_frame){ 0 };
	uint32_t name = u32_at(table->unit_files, ((uint64_t)function->first_file + file) * sizeof(uint32_t),
			       UINT32_MAX);
	return (struct hl_source_frame){ .file = string_at(table->files, name), .line = line };
}

/* An inlined call gives an instruction of its caller, which has the place of the call. */
static bool collect_frames(struct hl_go_table *table, const struct function *function, uint32_t offset)
{
	const struct layout *layout = table->layout;
	while (table->frames.count < MAX_INLINED_DEPTH) {
		struct hl_source_frame frame = place_at(table, function, offset);
		uint32_t index = value_at(table, function->call_table, offset);
		if (index == UINT32_MAX) {
			frame.function = function->name;
			return hl_vec_push(&table->frames, frame);
		}
		struct hl_cursor call =
			skip(table->data, function->calls + (uint64_t)index * layout->call_size);
		frame.function = string_at(table->names, u32_at(call, layout->call_name, UINT32_MAX));
		offset = u32_at(call, layout->call_parent, UINT32_MAX);
		if (offset >= function->end - function->start || !hl_vec_push(&table->frames, frame))
			return false;
	}
	return false;
}

struct hl_source_frames hl_go_frames(struct hl_go_table *table, struct hl_elf_vaddr vaddr)
{
	uint64_t offset = vaddr.v - table->text;
	size_t low = 0;
	for (size_t high = (size_t)table->function_count; high - low > 1;) {
		size_t middle = low + (high - low) / 2;
		*(start_of(table, middle) <= offset ? &low : &high) = middle;
	}
	struct function function;
	table->frames.count = 0;
	if (!read_function(table, low, &function) || offset < function.start || offset >= function.end ||
	    !collect_frames(table, &function, (uint32_t)(offset - function.start)))
		return (struct hl_source_frames){ 0 };
	return (struct hl_source_frames){ table->frames.items, table->frames.count };
}
