#include "profile/sort_keys.h"

#include <strings.h>

#include "base/text.h"
#include "profile/branches.h"

enum { ID_WIDTH = 7, CPU_DIGITS = 3 };

static const struct {
	const char *name, *heading;
	unsigned dimensions;
} key_table[HL_SORT_KEY_COUNT] = {
	[HL_SORT_COMM] = { "comm", "Command", HL_BY_COMM },
	[HL_SORT_PID] = { "pid", "    Pid:Command", HL_BY_TID | HL_BY_COMM },
	[HL_SORT_TID] = { "tid", "    Tid:Command", HL_BY_TID | HL_BY_COMM },
	[HL_SORT_TGID] = { "tgid", "   Tgid:Command", HL_BY_PID | HL_BY_TID | HL_BY_COMM },
	[HL_SORT_CPU] = { "cpu", "CPU", HL_BY_CPU },
	[HL_SORT_CGROUP] = { "cgroup", "Cgroup", HL_BY_CGROUP },
	[HL_SORT_HOST] = { "host", "Host", HL_BY_HOST },
	[HL_SORT_TRACE] = { "trace", "Trace output", HL_BY_TRACE },
	[HL_SORT_PARENT] = { "parent", "Parent symbol" },
	[HL_SORT_DSO] = { "dso", "Shared Object" },
	[HL_SORT_SYMBOL] = { "symbol", "Symbol" },
	[HL_SORT_SRCLINE] = { "srcline", "Source:Line" },
	[HL_SORT_SRCFILE] = { "srcfile", "Source File" },
	[HL_SORT_DSO_FROM] = { "dso_from", "Source Shared Object" },
	[HL_SORT_DSO_TO] = { "dso_to", "Target Shared Object" },
	[HL_SORT_SYMBOL_FROM] = { "symbol_from", "Source Symbol" },
	[HL_SORT_SYMBOL_TO] = { "symbol_to", "Target Symbol" },
	[HL_SORT_SRCLINE_FROM] = { "srcline_from", "From Source:Line" },
	[HL_SORT_SRCLINE_TO] = { "srcline_to", "To Source:Line" },
	[HL_SORT_MISPREDICT] = { "mispredict", "Branch Mispredicted" },
	[HL_SORT_ABORT] = { "abort", "Transaction abort" },
	[HL_SORT_IN_TX] = { "in_tx", "Branch in transaction" },
	[HL_SORT_CYCLES] = { "cycles", "Basic Block Cycles" },
};

const char *hl_sort_key_name(enum hl_sort_key key)
{
	return key_table[key].name;
}

const char *hl_sort_key_heading(enum hl_sort_key key)
{
	return key_table[key].heading;
}

bool hl_sort_keys_have(const struct hl_sort_keys *keys, enum hl_sort_key key)
{
	for (uint32_t i = 0; i < keys->count; i++) {
		if (keys->items[i] == key)
			return true;
	}
	return false;
}

void hl_sort_keys_add(struct hl_sort_keys *keys, enum hl_sort_key key)
{
	if (!hl_sort_keys_have(keys, key))
		keys->items[keys->count++] = key;
}

static struct hl_error *unknown_key(const char *word, size_t size)
{
	HL_AUTO_OUT struct hl_out known = { 0 };
	for (size_t key = 0; key < HL_SORT_KEY_COUNT; key++)
		hl_out_printf(&known, "%s%s", key ? ", " : "", key_table[key].name);
	HL_TRY_ALLOC(hl_out_string(&known));
	return hl_error_new(HL_USAGE, "'%.*s' is not a sort key; the keys are %s", (int)size, word,
			    known.data);
}

struct hl_error *hl_sort_keys_parse(const char *list, struct hl_sort_keys *keys)
{
	for (const char *word = list; *(word += strspn(word, ", "));) {
		size_t size = strcspn(word, ", ");
		/* As in perf, a word means the first key that it begins. */
		size_t key = 0;
		while (key < HL_SORT_KEY_COUNT && strncasecmp(word, key_table[key].name, size) != 0)
			key++;
		if (key == HL_SORT_KEY_COUNT)
			return unknown_key(word, size);
		hl_sort_keys_add(keys, (enum hl_sort_key)key);
		word += size;
	}
	return NULL;
}

unsigned hl_sort_keys_dimensions(const struct hl_sort_keys *keys)
{
	unsigned dimensions = 0;
	for (uint32_t i = 0; i < keys->count; i++)
		dimensions |= key_table[keys->items[i]].dimensions;
	return dimensions;
}

bool hl_sort_keys_need_lines(const struct hl_sort_keys *keys)
{
	return hl_sort_keys_have(keys, HL_SORT_SRCLINE) || hl_sort_keys_have(keys, HL_SORT_SRCFILE) ||
	       hl_sort_keys_have(keys, HL_SORT_SRCLINE_FROM) || hl_sort_keys_have(keys, HL_SORT_SRCLINE_TO);
}

bool hl_sort_keys_need_branches(const struct hl_sort_keys *keys)
{
	for (uint32_t i = 0; i < keys->count; i++) {
		if (keys->items[i] >= HL_SORT_DSO_FROM)
			return true;
	}
	return false;
}

const struct hl_code_key *hl_row_key_code(const struct hl_row_key *row, enum hl_sort_key key)
{
	bool is_source = key == HL_SORT_DSO_FROM || key == HL_SORT_SYMBOL_FROM || key == HL_SORT_SRCLINE_FROM;
	return is_source ? &row->source : &row->code;
}

const struct hl_function *hl_row_key_function(const struct hl_row_key *row, enum hl_sort_key key)
{
	bool is_symbol = key == HL_SORT_SYMBOL || key == HL_SORT_SYMBOL_FROM || key == HL_SORT_SYMBOL_TO;
	return is_symbol ? hl_row_key_code(row, key)->function : NULL;
}

/* What is missing comes last. */
static int compare_text(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : HL_COMPARE(!a, !b);
}

static int compare_dsos(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return compare_text(hl_equal(a, "[unknown]") ? NULL : a, hl_equal(b, "[unknown]") ? NULL : b);
}

static int compare_functions(const struct hl_function *a, const struct hl_function *b)
{
	if (!a || !b || a == b)
		return HL_COMPARE(!a, !b);
	return a->is_named != b->is_named ? HL_COMPARE(b->is_named, a->is_named) : strcmp(a->name, b->name);
}

static const char *short_file(const struct hl_code_key *code)
{
	return code->file ? hl_base_name(code->file) : NULL;
}

static int compare_lines(const struct hl_code_key *a, const struct hl_code_key *b)
{
	int order = compare_text(short_file(a), short_file(b));
	if (!order)
		order = compare_functions(a->unplaced, b->unplaced);
	return order ? order : HL_COMPARE(a->line, b->line);
}

static int compare_key(enum hl_sort_key key, const struct hl_row_key *a, const struct hl_row_key *b)
{
	switch (key) {
	case HL_SORT_COMM:
		return compare_text(a->context.comm, b->context.comm);
	case HL_SORT_PID:
	case HL_SORT_TID:
		return HL_COMPARE((int32_t)a->context.tid, (int32_t)b->context.tid);
	case HL_SORT_TGID:
		return HL_COMPARE((int32_t)a->context.pid, (int32_t)b->context.pid);
	case HL_SORT_CPU:
		return HL_COMPARE(a->context.cpu, b->context.cpu);
	case HL_SORT_CGROUP:
		return compare_text(a->context.cgroup, b->context.cgroup);
	case HL_SORT_HOST:
		return compare_text(a->context.host, b->context.host);
	case HL_SORT_TRACE:
		return compare_text(a->context.trace, b->context.trace);
	case HL_SORT_PARENT:
		return compare_functions(a->context.parent, b->context.parent);
	case HL_SORT_DSO:
	case HL_SORT_DSO_FROM:
	case HL_SORT_DSO_TO:
		return compare_dsos(hl_row_key_code(a, key)->dso, hl_row_key_code(b, key)->dso);
	case HL_SORT_SYMBOL:
	case HL_SORT_SYMBOL_FROM:
	case HL_SORT_SYMBOL_TO:
		return compare_functions(hl_row_key_code(a, key)->function,
					 hl_row_key_code(b, key)->function);
	case HL_SORT_SRCLINE:
	case HL_SORT_SRCLINE_FROM:
	case HL_SORT_SRCLINE_TO:
		return compare_lines(hl_row_key_code(a, key), hl_row_key_code(b, key));
	case HL_SORT_SRCFILE:
		return compare_text(short_file(&a->code), short_file(&b->code));
	default:
		return HL_COMPARE(a->context.branch_flags, b->context.branch_flags);
	}
}

int hl_row_key_compare(const struct hl_sort_keys *keys, const struct hl_row_key *a,
		       const struct hl_row_key *b)
{
	int order = 0;
	for (uint32_t i = 0; i < keys->count && !order; i++)
		order = compare_key(keys->items[i], a, b);
	return order;
}

static const char *mode_mark(uint8_t cpu_mode)
{
	switch (cpu_mode) {
	case PERF_RECORD_MISC_USER:
		return "[.] ";
	case PERF_RECORD_MISC_KERNEL:
		return "[k] ";
	case PERF_RECORD_MISC_GUEST_USER:
		return "[u] ";
	case PERF_RECORD_MISC_GUEST_KERNEL:
		return "[g] ";
	default:
		return "[H] ";
	}
}

static void write_function(const struct hl_function *function, struct hl_out *out)
{
	hl_out_str(out, mode_mark(function->cpu_mode));
	hl_out_text(out, function->name);
	if (function->is_inlined)
		hl_out_str(out, HL_INLINED_SUFFIX);
}

static void write_line(const struct hl_code_key *code, struct hl_out *out)
{
	if (code->file) {
		hl_out_text(out, short_file(code));
		hl_out_char(out, ':');
		hl_out_unsigned(out, code->line, 0);
	} else if (!code->unplaced) {
		hl_out_str(out, "??:0");
	} else if (code->unplaced->is_named) {
		hl_out_text(out, code->unplaced->name);
		hl_out_char(out, '+');
		hl_out_unsigned(out, code->line, 0);
	} else {
		hl_out_text(out, code->unplaced->dso);
		hl_out_char(out, '[');
		hl_out_hex(out, code->line, 0);
		hl_out_char(out, ']');
	}
}

static void write_task(uint32_t id, const char *name, struct hl_out *out)
{
	hl_out_signed(out, (int32_t)id, ID_WIDTH);
	hl_out_char(out, ':');
	hl_out_text(out, name ? name : "");
}

static void write_branch_key(uint32_t flags, enum hl_sort_key key, struct hl_out *out)
{
	if (key == HL_SORT_MISPREDICT)
		hl_out_str(out, flags & HL_BRANCH_MISPREDICTED ? "Y" : "N");
	else if (key == HL_SORT_ABORT)
		hl_out_str(out, flags & HL_BRANCH_ABORT ? "A" : ".");
	else if (key == HL_SORT_IN_TX)
		hl_out_str(out, flags & HL_BRANCH_IN_TRANSACTION ? "T" : ".");
	else if (hl_branch_cycles(flags))
		hl_out_unsigned(out, hl_branch_cycles(flags), 0);
	else
		hl_out_char(out, '-');
}

void hl_row_key_write(const struct hl_row_key *row, enum hl_sort_key key, struct hl_out *out)
{
	const struct hl_context_key *context = &row->context;
	switch (key) {
	case HL_SORT_COMM:
		hl_out_text(out, context->comm ? context->comm : "N/A");
		break;
	case HL_SORT_PID:
	case HL_SORT_TID:
		write_task(context->tid, context->thread_name, out);
		break;
	case HL_SORT_TGID:
		write_task(context->pid, context->process_name, out);
		break;
	case HL_SORT_CPU:
		if (context->cpu == UINT32_MAX)
			hl_out_str(out, "N/A");
		else
			hl_out_zero_padded(out, context->cpu, CPU_DIGITS);
		break;
	case HL_SORT_CGROUP:
		hl_out_text(out, context->cgroup ? context->cgroup : "N/A");
		break;
	case HL_SORT_HOST:
		hl_out_text(out, context->host ? context->host : "N/A");
		break;
	case HL_SORT_TRACE:
		hl_out_text(out, context->trace ? context->trace : "N/A");
		break;
	case HL_SORT_PARENT:
		hl_out_text(out, context->parent ? context->parent->name : "[other]");
		break;
	case HL_SORT_DSO:
	case HL_SORT_DSO_FROM:
	case HL_SORT_DSO_TO:
		hl_out_text(out, hl_row_key_code(row, key)->dso);
		break;
	case HL_SORT_SYMBOL:
	case HL_SORT_SYMBOL_FROM:
	case HL_SORT_SYMBOL_TO:
		write_function(hl_row_key_code(row, key)->function, out);
		break;
	case HL_SORT_SRCLINE:
	case HL_SORT_SRCLINE_FROM:
	case HL_SORT_SRCLINE_TO:
		write_line(hl_row_key_code(row, key), out);
		break;
	case HL_SORT_SRCFILE:
		hl_out_text(out, row->code.file ? short_file(&row->code) : "");
		break;
	default:
		write_branch_key(context->branch_flags, key, out);
	}
}
