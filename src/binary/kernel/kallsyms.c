/* A kernel has over 100,000 symbols and a profile needs a few hundred. The kernel lists its own in address
 * order, and those of modules after them, so the text is its own index: lookups bisect it, and no table
 * is built. A line is "ADDRESS TYPE NAME", and then a tab and "[MODULE]" if it has one. */
#include "binary/kernel/kallsyms.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>

#include "base/file.h"
#include "base/mishap.h"
#include "base/vec.h"
#include "binary/elf/unpack.h"
#include "binary/lines.h"

enum { LAST_SYMBOL_SIZE = 4096 };

struct hl_kallsyms {
	struct hl_bytes text;
	size_t core_size;
	struct hl_out memory; /* the text, unless it is mapped */
};

static bool parse(struct hl_cursor line, struct hl_kernel_symbol *out)
{
	if (!hl_read_hex_field(&line, &out->address))
		return false;
	struct hl_bytes type = hl_read_field(&line);
	out->name = hl_read_field(&line);
	out->module = hl_read_field(&line);
	if (out->module.size && out->module.data[0] != '[')
		out->module.size = 0;
	if (type.size != 1 || !out->name.size)
		return false;
	out->is_code = tolower(type.data[0]) == 't' || tolower(type.data[0]) == 'w';
	return true;
}

bool hl_kallsyms_next(struct hl_cursor *lines, struct hl_kernel_symbol *out)
{
	while (lines->left)
		if (parse(hl_read_line(lines), out))
			return true;
	return false;
}

static struct hl_cursor lines_between(const struct hl_kallsyms *kallsyms, size_t start, size_t end)
{
	return hl_cursor_over(start ? kallsyms->text.data + start : kallsyms->text.data, end - start, false);
}

/* Where the line that holds the byte at `position` starts. */
static size_t line_start(const struct hl_kallsyms *kallsyms, size_t position)
{
	const uint8_t *newline = memrchr(kallsyms->text.data, '\n', position);
	return newline ? (size_t)(newline - kallsyms->text.data) + 1 : 0;
}

static bool is_of_a_module(struct hl_cursor line, uint64_t address)
{
	struct hl_kernel_symbol symbol;
	return parse(line, &symbol) && symbol.module.size;
}

static bool is_above(struct hl_cursor line, uint64_t address)
{
	uint64_t own;
	return hl_read_hex_field(&line, &own) && own > address;
}

/* The start of the first line before `end` that `is_past` holds for, as it must for all that follow. */
static inline size_t bisect(const struct hl_kallsyms *kallsyms, size_t end,
			    bool (*is_past)(struct hl_cursor line, uint64_t address), uint64_t address)
{
	for (size_t low = 0; low < end;) {
		size_t half = (end - low) / 2;
		__builtin_prefetch(kallsyms->text.data + low + half / 2);
		__builtin_prefetch(kallsyms->text.data + end - half / 2);
		size_t middle = line_start(kallsyms, low + half);
		struct hl_cursor rest = lines_between(kallsyms, middle, end);
		if (is_past(hl_read_line(&rest), address))
			end = middle;
		else
			low = end - rest.left;
	}
	return end;
}

static size_t measure_core(const struct hl_kallsyms *kallsyms)
{
	return bisect(kallsyms, kallsyms->text.size, is_of_a_module, 0);
}

/* Where the lines of the kernel itself pass `address`. */
static size_t first_above(const struct hl_kallsyms *kallsyms, uint64_t address)
{
	return bisect(kallsyms, kallsyms->core_size, is_above, address);
}

struct hl_error *hl_kallsyms_map(const char *path, struct hl_kallsyms **out)
{
	HL_AUTO_CLOSE int fd = -1;
	struct stat status;
	HL_TRY(hl_open_regular(path, &status, &fd));
	HL_OWNED(hl_kallsyms) *kallsyms = calloc(1, sizeof *kallsyms);
	HL_TRY_ALLOC(kallsyms);
	void *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (text == MAP_FAILED)
		return errno == ENOMEM ? hl_mishap_nomem() : hl_error_os(errno, "%s", path);
	kallsyms->text = (struct hl_bytes){ text, (size_t)status.st_size };
	kallsyms->core_size = measure_core(kallsyms);
	*out = HL_TAKE(kallsyms);
	return NULL;
}

/* The kernel's own order. Names of one address keep theirs. */
static int compare_symbols(const void *left, const void *right)
{
	const struct hl_kernel_symbol *a = left, *b = right;
	int order = HL_COMPARE(a->module.size > 0, b->module.size > 0);
	if (!order && !a->module.size)
		order = HL_COMPARE(a->address, b->address);
	return order ?: HL_COMPARE(a->name.data, b->name.data);
}

static bool is_in_order(struct hl_cursor lines)
{
	struct hl_kernel_symbol previous = { 0 }, symbol;
	for (; lines.left; previous = symbol)
		if (!parse(hl_read_line(&lines), &symbol) || compare_symbols(&previous, &symbol) > 0)
			return false;
	return true;
}

static struct hl_error *put_in_order(struct hl_bytes text, struct hl_out *out)
{
	HL_AUTO_VEC HL_VEC(struct hl_kernel_symbol) symbols = { 0 };
	struct hl_cursor lines = hl_cursor_over(text.data, text.size, false);
	for (struct hl_kernel_symbol symbol; hl_kallsyms_next(&lines, &symbol);)
		HL_TRY_ALLOC(hl_vec_push(&symbols, symbol));
	hl_vec_sort(&symbols, compare_symbols);
	hl_vec_foreach (symbol, &symbols)
		hl_out_printf(out, "%" PRIx64 " %c %.*s\t%.*s\n", symbol->address,
			      symbol->is_code ? 't' : 'd', (int)symbol->name.size, symbol->name.data,
			      (int)symbol->module.size, symbol->module.data);
	return hl_out_flush(out);
}

static struct hl_error *convert(struct hl_kallsyms *kallsyms,
				struct hl_error *(*converter)(struct hl_bytes text, struct hl_out *out))
{
	struct hl_out converted = { 0 };
	struct hl_error *error = converter(kallsyms->text, &converted);
	hl_out_deinit(&kallsyms->memory);
	kallsyms->memory = converted;
	kallsyms->text = (struct hl_bytes){ (const uint8_t *)kallsyms->memory.data, kallsyms->memory.size };
	return error;
}

struct hl_error *hl_kallsyms_read(const char *path, struct hl_kallsyms **out)
{
	HL_AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return hl_error_os(errno, "%s", path);
	HL_OWNED(hl_kallsyms) *kallsyms = calloc(1, sizeof *kallsyms);
	HL_TRY_ALLOC(kallsyms);
	HL_TRY(hl_error_wrap(hl_read_fd(fd, &kallsyms->memory), "%s", path));
	kallsyms->text = (struct hl_bytes){ (const uint8_t *)kallsyms->memory.data, kallsyms->memory.size };
	if (hl_is_packed(kallsyms->text))
		HL_TRY(hl_error_wrap(convert(kallsyms, hl_unpack), "%s", path));
	hl_normalize_lines(kallsyms->memory.data, kallsyms->memory.size);
	if (!is_in_order(lines_between(kallsyms, 0, kallsyms->text.size)))
		HL_TRY(convert(kallsyms, put_in_order));
	kallsyms->core_size = measure_core(kallsyms);
	*out = HL_TAKE(kallsyms);
	return NULL;
}

void hl_kallsyms_destroy(struct hl_kallsyms *kallsyms)
{
	if (!kallsyms)
		return;
	if (kallsyms->text.data && !kallsyms->memory.data)
		munmap((void *)kallsyms->text.data, kallsyms->text.size);
	hl_out_deinit(&kallsyms->memory);
	free(kallsyms);
}

struct hl_bytes hl_kallsyms_text(const struct hl_kallsyms *kallsyms)
{
	return kallsyms->text;
}

bool hl_kallsyms_is_hidden(const struct hl_kallsyms *kallsyms)
{
	return kallsyms->core_size && first_above(kallsyms, 0) == kallsyms->core_size;
}

struct hl_cursor hl_kallsyms_core_from(const struct hl_kallsyms *kallsyms, uint64_t address)
{
	size_t start = address ? first_above(kallsyms, address - 1) : 0;
	return lines_between(kallsyms, start, kallsyms->core_size);
}

struct hl_cursor hl_kallsyms_modules(const struct hl_kallsyms *kallsyms)
{
	return lines_between(kallsyms, kallsyms->core_size, kallsyms->text.size);
}

static bool marks_end_of_code(const struct hl_kernel_symbol *symbol)
{
	return hl_bytes_spell(symbol->name, "_etext") || hl_bytes_spell(symbol->name, "_einittext");
}

/* Of several names for one address this gives the last, as perf does. */
static bool read_address(struct hl_cursor *lines, struct hl_kernel_symbol *out, uint64_t *size)
{
	if (!hl_kallsyms_next(lines, out))
		return false;
	*size = LAST_SYMBOL_SIZE;
	struct hl_cursor ahead = *lines;
	for (struct hl_kernel_symbol next; hl_kallsyms_next(&ahead, &next); *lines = ahead, *out = next) {
		if (next.address != out->address) {
			*size = next.address - out->address;
			break;
		}
	}
	return true;
}

static bool is_function(const struct hl_kernel_symbol *symbol)
{
	return symbol->is_code && !marks_end_of_code(symbol);
}

bool hl_kallsyms_next_function(struct hl_cursor *lines, struct hl_kernel_symbol *out, uint64_t *size,
			       struct hl_cursor *aliases)
{
	for (*aliases = *lines; read_address(lines, out, size); *aliases = *lines) {
		if (is_function(out)) {
			const uint8_t *newline =
				memrchr(aliases->at, '\n', (size_t)(out->name.data - aliases->at));
			aliases->left = newline ? (size_t)(newline - aliases->at) : 0;
			return true;
		}
	}
	return false;
}

bool hl_kallsyms_find(const struct hl_kallsyms *kallsyms, uint64_t address, struct hl_kernel_symbol *out,
		      uint64_t *size)
{
	size_t after = first_above(kallsyms, address);
	if (!after)
		return false;
	struct hl_cursor lines =
		lines_between(kallsyms, line_start(kallsyms, after - 1), kallsyms->core_size);
	return read_address(&lines, out, size) && is_function(out) && address - out->address < *size;
}

bool hl_kallsyms_address_of(const struct hl_kallsyms *kallsyms, const char *name, uint64_t *out)
{
	struct hl_cursor lines = hl_kallsyms_core_from(kallsyms, 0);
	for (struct hl_kernel_symbol symbol; hl_kallsyms_next(&lines, &symbol);) {
		if (hl_bytes_spell(symbol.name, name)) {
			*out = symbol.address;
			return true;
		}
	}
	return false;
}
