#include "view/text/report_json.h"

#include "base/text.h"
#include "view/json.h"

static json_t *number(uint64_t value)
{
	return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

static json_t *id(uint32_t value)
{
	return value == UINT32_MAX ? json_null() : json_integer(value);
}

static json_t *line(const struct hl_code_key *code)
{
	return code->file
		       ? json_pack("{s:o, s:o}", "file", hl_json_text(code->file), "line", number(code->line))
		       : json_null();
}

static json_t *key_value(const struct hl_row_key *row, enum hl_sort_key key)
{
	const struct hl_context_key *context = &row->context;
	const struct hl_code_key *code = hl_row_key_code(row, key);
	switch (key) {
	case HL_SORT_COMM:
		return hl_json_text(context->comm);
	case HL_SORT_PID:
	case HL_SORT_TID:
		return id(context->tid);
	case HL_SORT_TGID:
		return id(context->pid);
	case HL_SORT_CPU:
		return id(context->cpu);
	case HL_SORT_CGROUP:
		return hl_json_text(context->cgroup);
	case HL_SORT_HOST:
		return hl_json_text(context->host);
	case HL_SORT_TRACE:
		return hl_json_text(context->trace);
	case HL_SORT_PARENT:
		return hl_json_text(context->parent ? context->parent->name : NULL);
	case HL_SORT_DSO:
	case HL_SORT_DSO_FROM:
	case HL_SORT_DSO_TO:
		return hl_json_text(code->dso);
	case HL_SORT_SYMBOL:
	case HL_SORT_SYMBOL_FROM:
	case HL_SORT_SYMBOL_TO:
		return hl_json_text(code->function->name);
	case HL_SORT_SRCLINE:
	case HL_SORT_SRCLINE_FROM:
	case HL_SORT_SRCLINE_TO:
		return line(code);
	case HL_SORT_SRCFILE:
		return hl_json_text(code->file);
	case HL_SORT_MISPREDICT:
		return json_boolean(context->branch_flags & HL_BRANCH_MISPREDICTED);
	case HL_SORT_ABORT:
		return json_boolean(context->branch_flags & HL_BRANCH_ABORT);
	case HL_SORT_IN_TX:
		return json_boolean(context->branch_flags & HL_BRANCH_IN_TRANSACTION);
	default:
		return json_integer(hl_branch_cycles(context->branch_flags));
	}
}

static json_t *cost(struct hl_weight weight, struct hl_weight whole)
{
	return json_pack("{s:o, s:o, s:f}", "samples", number(weight.samples), "period",
			 number(weight.period), "percent", hl_percent(weight.period, whole.period));
}

static json_t *row_value(const struct hl_table *table, const struct hl_row *row)
{
	json_t *value = json_object();
	int failed = 0;
	for (uint32_t i = 0; i < table->options.keys.count; i++) {
		enum hl_sort_key key = table->options.keys.items[i];
		failed |= json_object_set_new(value, hl_sort_key_name(key), key_value(&row->key, key));
		if (key == HL_SORT_SYMBOL)
			failed |= json_object_set_new(value, "inlined",
						      json_boolean(row->key.code.function->is_inlined));
	}
	failed |= json_object_set_new(value, "self", cost(row->costs[0].self, table->totals[0]));
	if (table->options.children)
		failed |= json_object_set_new(value, "total", cost(row->costs[0].total, table->totals[0]));
	if (failed)
		json_decref(HL_TAKE(value));
	return value;
}

struct hl_error *hl_report_json_begin(const struct hl_trust *trust, struct hl_out *out)
{
	uint64_t cut = 0;
	for (enum hl_stack_end end = 0; end < HL_STACK_END_COUNT; end++)
		cut += hl_stack_is_cut(end) ? trust->stacks[end] : 0;
	hl_out_str(out, "{\"trust\": ");
	HL_TRY(hl_json_write(json_pack("{s:o, s:o, s:o, s:o, s:o, s:{s:o, s:o, s:o, s:o}}", "samples",
				       number(trust->samples), "named", number(trust->named), "unverified",
				       number(trust->unverified), "ambiguous", number(trust->ambiguous),
				       "lost", number(trust->lost), "stacks", "whole",
				       number(trust->stacks[HL_STACK_WHOLE]), "reconstructed",
				       number(trust->stacks[HL_STACK_RECONSTRUCTED]), "cut", number(cut),
				       "unchecked", number(trust->stacks[HL_STACK_UNCHECKED])),
			     0, out));
	hl_out_str(out, ",\n \"events\": [");
	return NULL;
}

struct hl_error *hl_report_json_section(const struct hl_section *section, const struct hl_table *table,
					const struct hl_report_style *style, bool is_first,
					struct hl_out *out)
{
	hl_out_str(out, is_first ? "\n  {" : ",\n  {");
	HL_TRY(hl_json_write(json_pack("{s:o, s:o, s:o}", "name", hl_json_text(section->name), "samples",
				       number(table->totals[0].samples), "period",
				       number(table->totals[0].period)),
			     JSON_EMBED, out));
	hl_out_str(out, ", \"rows\": [");
	for (size_t i = 0; i < table->rows.count && hl_report_shows(style, table, table->rows.items[i]);
	     i++) {
		hl_out_str(out, i ? ",\n   " : "\n   ");
		HL_TRY(hl_json_write(row_value(table, table->rows.items[i]), 0, out));
	}
	hl_out_str(out, "]}");
	return NULL;
}

void hl_report_json_end(struct hl_out *out)
{
	hl_out_str(out, "]}\n");
}
