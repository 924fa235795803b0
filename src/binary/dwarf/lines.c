/* A line table is a program whose steps give rows of (address, file, line, column). Storing the rows
 * would take ten times the program's size, so we keep the machine's state at every few rows, and a
 * lookup runs the program on from there. */
#include "binary/dwarf/lines.h"

#include "base/text.h"
#include "binary/dwarf/spans.h"

enum { ROWS_PER_RUN = 32, LAST_OPCODE = 255 };

struct source_file {
	const char *name;
	uint64_t directory;
	const char *path; /* made on first use */
};

struct row {
	uint64_t address;
	uint32_t file, line, column;
	uint32_t next_step; /* offset in the program */
};

struct hl_line_table {
	struct hl_dwarf_unit *unit;
	struct hl_dwarf_encoding encoding;
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
	const uint8_t *operand_counts; /* from opcode 1 on */
	HL_VEC(struct source_file) directories, files;
	struct hl_cursor program;
	HL_VEC(struct row) runs; /* the first row of each */
	struct hl_spans spans;
};

/* DWARF 5 describes the columns of its lists, then gives their rows. */
static bool read_described_list(struct hl_line_table *table, struct hl_cursor *c, bool of_files)
{
	uint8_t column_count = hl_read_u8(c);
	const struct hl_cursor columns = *c;
	for (unsigned i = 0; i < 2u * column_count; i++)
		hl_read_uleb(c);
	uint64_t count = hl_read_uleb(c);
	if (count > c->left)
		return false;
	while (count-- && !c->overrun) {
		struct source_file item = { 0 };
		struct hl_cursor column = columns;
		for (unsigned i = 0; i < column_count; i++) {
			uint64_t content = hl_read_uleb(&column);
			struct hl_dwarf_value value =
				hl_dwarf_read_value(c, (uint16_t)hl_read_uleb(&column), table->encoding);
			if (content == DW_LNCT_path)
				item.name = hl_unit_string(table->unit, &value);
			else if (content == DW_LNCT_directory_index)
				item.directory = value.number;
		}
		if (!hl_vec_push(of_files ? &table->files : &table->directories, item))
			return false;
	}
	return true;
}

/* Before DWARF 5, both lists count from 1, and directory 0 stands for the unit's. */
static bool read_plain_lists(struct hl_line_table *table, struct hl_cursor *c)
{
	bool fits = hl_vec_push(&table->directories, (struct source_file){ table->unit->directory }) &&
		    hl_vec_push(&table->files, (struct source_file){ 0 });
	for (const char *name; fits && *(name = hl_read_string(c));)
		fits = hl_vec_push(&table->directories, (struct source_file){ name });
	for (const char *name; fits && *(name = hl_read_string(c));) {
		fits = hl_vec_push(&table->files, (struct source_file){ name, hl_read_uleb(c) });
		hl_read_uleb(c); /* the time */
		hl_read_uleb(c); /* the size */
	}
	return fits;
}

static bool read_header(struct hl_line_table *table, struct hl_cursor c)
{
	struct hl_dwarf_encoding *encoding = &table->encoding;
	*encoding = table->unit->encoding;
	hl_dwarf_read_length(&c, &encoding->offset_size);
	encoding->version = hl_read_u16(&c);
	if (encoding->version >= 5)
		hl_read_u16(&c); /* the sizes of an address and of a segment */
	struct hl_cursor header = hl_read_part(&c, hl_read_word(&c, encoding->offset_size));
	table->program = c;

	table->instruction_size = hl_read_u8(&header);
	if (encoding->version >= 4)
		hl_read_u8(&header); /* operations in an instruction: 1 on all our CPUs */
	hl_read_u8(&header);	     /* whether rows begin statements */
	table->line_base = (int8_t)hl_read_u8(&header);
	table->line_range = hl_read_u8(&header);
	table->opcode_base = hl_read_u8(&header);
	if (encoding->version < 2 || encoding->version > 5 || !table->line_range || !table->opcode_base)
		return false;
	table->operand_counts = hl_read_bytes(&header, table->opcode_base - 1u);

	bool has_lists = encoding->version < 5 ? read_plain_lists(table, &header)
					       : read_described_list(table, &header, false) &&
							 read_described_list(table, &header, true);
	return has_lists && !header.overrun;
}

enum step { STEP_NOTHING, STEP_ROW, STEP_END_OF_SEQUENCE };

static enum step run_extended_opcode(struct hl_cursor *c, struct row *row)
{
	struct hl_cursor operation = hl_read_part(c, hl_read_uleb(c));
	uint8_t opcode = hl_read_u8(&operation);
	if (opcode == DW_LNE_set_address)
		row->address = hl_dwarf_read_fixed(&operation, operation.left);
	return opcode == DW_LNE_end_sequence ? STEP_END_OF_SEQUENCE : STEP_NOTHING;
}

static enum step run_opcode(const struct hl_line_table *table, struct hl_cursor *c, struct row *row)
{
	uint8_t opcode = hl_read_u8(c);
	if (opcode >= table->opcode_base) {
		unsigned special = opcode - table->opcode_base;
		row->address += (uint64_t)(special / table->line_range) * table->instruction_size;
		row->line += (uint32_t)table->line_base + special % table->line_range;
		return STEP_ROW;
	}
	switch (opcode) {
	case 0:
		return run_extended_opcode(c, row);
	case DW_LNS_copy:
		return STEP_ROW;
	case DW_LNS_advance_pc:
		row->address += hl_read_uleb(c) * table->instruction_size;
		break;
	case DW_LNS_advance_line:
		row->line += (uint32_t)hl_read_sleb(c);
		break;
	case DW_LNS_set_file:
		row->file = (uint32_t)hl_read_uleb(c);
		break;
	case DW_LNS_set_column:
		row->column = (uint32_t)hl_read_uleb(c);
		break;
	case DW_LNS_const_add_pc:
		row->address += (uint64_t)((LAST_OPCODE - table->opcode_base) / table->line_range) *
				table->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		row->address += hl_read_u16(c);
		break;
	default:
		for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
			hl_read_uleb(c);
	}
	return STEP_NOTHING;
}

/* STEP_NOTHING at the end of the program. */
static enum step next_row(const struct hl_line_table *table, struct hl_cursor *c, struct row *row)
{
	enum step step = STEP_NOTHING;
	while (step == STEP_NOTHING && c->left)
		step = run_opcode(table, c, row);
	return step;
}

/* Indexes one sequence: a stretch of code with rising addresses. */
static bool index_sequence(struct hl_line_table *table, struct hl_cursor *c)
{
	struct row row = { .file = 1, .line = 1 };
	enum step step = next_row(table, c, &row);
	bool is_kept = !hl_dwarf_is_discarded(table->unit->file, row.address, table->encoding.address_size);
	while (step == STEP_ROW) {
		struct row first = row;
		first.next_step = (uint32_t)(table->program.left - c->left);
		for (unsigned i = 0; i < ROWS_PER_RUN && step == STEP_ROW; i++)
			step = next_row(table, c, &row);
		if (is_kept && !(hl_vec_push(&table->runs, first) &&
				 hl_spans_add(&table->spans, first.address, row.address,
					      (uint32_t)table->runs.count - 1)))
			return false;
	}
	return true;
}

struct hl_line_table *hl_line_table_create(struct hl_dwarf_unit *unit)
{
	struct hl_dwarf_file *file = unit->file;
	uint64_t size = unit->has_lines ? hl_dwarf_table_size(file, HL_DEBUG_LINE, unit->line_offset) : 0;
	struct hl_line_table *table = size ? calloc(1, sizeof *table) : NULL;
	if (!size || !hl_dwarf_fits(file, table))
		return NULL;
	table->unit = unit;
	if (!read_header(table, hl_dwarf_read_part(file, HL_DEBUG_LINE, unit->line_offset, size))) {
		hl_dwarf_damaged(file, HL_DEBUG_LINE, unit->line_offset);
		hl_line_table_destroy(table);
		return NULL;
	}
	struct hl_cursor c = table->program;
	bool fits = true;
	while (fits && c.left)
		fits = index_sequence(table, &c);
	if (c.overrun)
		hl_dwarf_damaged(file, HL_DEBUG_LINE, unit->line_offset);
	hl_dwarf_fits(file, hl_spans_finish(&table->spans, HL_LOWER_VALUE_WINS) && fits);
	return table;
}

void hl_line_table_destroy(struct hl_line_table *table)
{
	if (!table)
		return;
	hl_vec_deinit(&table->directories);
	hl_vec_deinit(&table->files);
	hl_vec_deinit(&table->runs);
	hl_spans_deinit(&table->spans);
	free(table);
}

bool hl_line_table_find(struct hl_line_table *table, uint64_t address, struct hl_source_frame *out)
{
	uint32_t run = hl_spans_find(&table->spans, address);
	if (run == HL_NO_ID)
		return false;
	struct row found = table->runs.items[run];
	struct hl_cursor c = table->program;
	hl_read_bytes(&c, found.next_step);
	for (struct row row = found; next_row(table, &c, &row) == STEP_ROW && row.address <= address;)
		found = row;
	out->file = hl_line_table_path(table, found.file);
	out->line = found.line;
	out->column = found.column;
	return true;
}

/* An absolute part replaces what came before it. */
static void append_part(struct hl_out *path, const char *part)
{
	if (!part || !*part)
		return;
	if (*part == '/')
		path->size = 0;
	else if (path->size && path->data[path->size - 1] != '/')
		hl_out_char(path, '/');
	while (path->size && hl_starts_with(part, "./"))
		part += strlen("./");
	hl_out_str(path, part);
}

const char *hl_line_table_path(struct hl_line_table *table, uint32_t number)
{
	if (number >= table->files.count)
		return NULL;
	struct source_file *file = &table->files.items[number];
	if (file->name && !file->path) {
		HL_AUTO_OUT struct hl_out path = { 0 };
		if (table->directories.count)
			append_part(&path, table->directories.items[0].name);
		if (file->directory && file->directory < table->directories.count)
			append_part(&path, table->directories.items[file->directory].name);
		append_part(&path, file->name);
		const char *text = hl_out_string(&path);
		file->path = text ? hl_intern_string(&table->unit->file->context->strings, text) : NULL;
	}
	return file->path;
}
