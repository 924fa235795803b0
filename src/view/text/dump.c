#include "view/text/dump.h"

#include <inttypes.h>

#include "arch/arch.h"
#include "base/text.h"
#include "perfdata/notes.h"
#include "view/text/record_text.h"

enum { ROW_SIZE = 16 };

static void print_bytes(const struct hl_record *record, struct hl_out *out)
{
	static const char digits[] = "0123456789abcdef";
	hl_out_printf(out, ".\n. ... raw event: size %u bytes\n", record->size);
	for (uint32_t start = 0; start < record->size; start += ROW_SIZE) {
		char hex[3 * ROW_SIZE + 2];
		char text[ROW_SIZE];
		memset(hex, ' ', sizeof hex);
		memset(text, ' ', sizeof text);
		for (size_t i = 0; i < HL_MIN(ROW_SIZE, record->size - start); i++) {
			uint8_t byte = record->bytes[start + i];
			hex[3 * i + 1] = digits[byte >> 4];
			hex[3 * i + 2] = digits[byte & 0xf];
			text[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
		}
		hl_out_printf(out, ".  %04x: ", start);
		hl_out_bytes(out, hex, sizeof hex);
		hl_out_bytes(out, text, sizeof text);
		hl_out_char(out, '\n');
	}
}

static const char *marker_name(uint64_t word)
{
	switch (word) {
	case PERF_CONTEXT_HV:
		return " (PERF_CONTEXT_HV)";
	case PERF_CONTEXT_KERNEL:
		return " (PERF_CONTEXT_KERNEL)";
	case PERF_CONTEXT_USER:
		return " (PERF_CONTEXT_USER)";
	case PERF_CONTEXT_GUEST:
		return " (PERF_CONTEXT_GUEST)";
	case PERF_CONTEXT_GUEST_KERNEL:
		return " (PERF_CONTEXT_GUEST_KERNEL)";
	case PERF_CONTEXT_GUEST_USER:
		return " (PERF_CONTEXT_GUEST_USER)";
	case HL_CONTEXT_USER_DEFERRED:
		return " (PERF_CONTEXT_USER_DEFERRED)";
	default:
		return "";
	}
}

/* `cookie` is NULL unless one ends the chain. */
static void print_chain(struct hl_chain chain, bool has_offsets, const uint64_t *cookie, struct hl_out *out)
{
	uint32_t count = chain.count + (cookie != NULL);
	hl_out_printf(out, "... FP chain%s: nr:%u\n", has_offsets ? " (build ID + offset)" : "", count);
	for (uint32_t i = 0; i < count; i++) {
		uint64_t word = i < chain.count ? chain.words[i] : *cookie;
		hl_out_printf(out, "..... %2u: %016" PRIx64 "%s\n", i, word,
			      has_offsets ? marker_name(word) : "");
	}
}

static void print_locations(const struct hl_sample *sample, struct hl_out *out)
{
	uint64_t type = sample->event->attr.sample_type;
	bool has_offsets = type & HL_SAMPLE_CALLCHAIN_BUILD_ID_OFFSET;
	if (type & HL_SAMPLE_BUILD_ID_OFFSET)
		hl_out_printf(out, "... build_id: %s offset: %#" PRIx64 "\n",
			      sample->ip_id ? hl_build_id_format(sample->ip_id).text : "", sample->ip);
	if (has_offsets && (type & PERF_SAMPLE_CALLCHAIN))
		print_chain(sample->classic_chain, false, NULL, out);
	else if (has_offsets || (type & PERF_SAMPLE_CALLCHAIN))
		print_chain(sample->chain, has_offsets, sample->chain_is_deferred ? &sample->cookie : NULL,
			    out);
	if (sample->chain_is_deferred)
		hl_out_str(out, "...... (deferred)\n");
}

static void print_branches(const struct hl_sample *sample, struct hl_out *out)
{
	enum { MISPREDICTED = 1, PREDICTED = 2, IN_TRANSACTION = 4, ABORTED = 8, CYCLES_SHIFT = 4 };
	bool is_call_stack = sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK;
	hl_out_printf(out, "... branch %s: nr:%u\n", is_call_stack ? "callstack" : "stack",
		      sample->branches.count);
	for (uint32_t i = 0; i < sample->branches.count; i++) {
		const struct hl_branch *branch = &sample->branches.items[i];
		uint64_t flags = branch->flags;
		hl_out_printf(out, "..... %2u: %016" PRIx64 " -> %016" PRIx64 " %u cycles %c%c%c%c\n", i,
			      branch->from, branch->to, (uint16_t)(flags >> CYCLES_SHIFT),
			      flags & MISPREDICTED ? 'M' : ' ', flags & PREDICTED ? 'P' : ' ',
			      flags & ABORTED ? 'A' : ' ', flags & IN_TRANSACTION ? 'T' : ' ');
	}
}

static void print_regs(const struct hl_dump *dump, const char *kind, const struct hl_sample_regs *regs)
{
	if (!regs->abi)
		return;
	const struct hl_arch *arch = dump->recording->arch ? hl_arch_by_name(dump->recording->arch) : NULL;
	const uint64_t *value = regs->values;
	hl_out_printf(dump->out, "... %s regs: mask %#" PRIx64 " ABI %d-bit\n", kind, regs->mask,
		      regs->abi == PERF_SAMPLE_REGS_ABI_32 ? 32 : 64);
	for (uint64_t left = regs->mask; left; left &= left - 1) {
		const char *name = arch ? hl_arch_perf_reg_name(arch, (unsigned)__builtin_ctzll(left)) : NULL;
		hl_out_printf(dump->out, ".... %-5s 0x%016" PRIx64 "\n", name ? name : "unknown", *value++);
	}
}

static void print_counters(const struct hl_counters *counters, uint64_t format, struct hl_out *out)
{
	hl_out_str(out, "... sample_read:\n");
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		hl_out_printf(out, "...... time enabled %016" PRIx64 "\n", counters->time_enabled);
	if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		hl_out_printf(out, "...... time running %016" PRIx64 "\n", counters->time_running);
	if (format & PERF_FORMAT_GROUP)
		hl_out_printf(out, ".... group nr %u\n", counters->count);
	for (uint32_t i = 0; i < counters->count; i++) {
		const struct hl_counter *counter = &counters->items[i];
		hl_out_printf(out, "..... id %016" PRIx64 ", value %016" PRIx64, counter->id, counter->value);
		if (format & PERF_FORMAT_LOST)
			hl_out_printf(out, ", lost %" PRIu64, counter->lost);
		hl_out_char(out, '\n');
	}
}

static void print_scalars(const struct hl_sample *sample, struct hl_out *out)
{
	uint64_t type = sample->event->attr.sample_type;
	uint64_t weight = sample->weight;
	if (type & PERF_SAMPLE_STACK_USER)
		hl_out_printf(out, "... ustack: size %zu\n", sample->stack.size);
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		hl_out_printf(out, "... weight: %u,0x%x,0x%x\n", (uint32_t)weight, (uint16_t)(weight >> 32),
			      (uint16_t)(weight >> 48));
	else if (type & PERF_SAMPLE_WEIGHT)
		hl_out_printf(out, "... weight: %" PRIu64 "\n", weight);
	if (type & PERF_SAMPLE_DATA_SRC)
		hl_out_printf(out, " . data_src: 0x%" PRIx64 "\n", sample->data_source);
	if (type & PERF_SAMPLE_PHYS_ADDR)
		hl_out_printf(out, " .. phys_addr: 0x%" PRIx64 "\n", sample->physical_address);
	if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
		hl_out_printf(out, " .. data page size: %" PRIu64 "\n", sample->data_page_size);
	if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
		hl_out_printf(out, " .. code page size: %" PRIu64 "\n", sample->code_page_size);
	if (type & PERF_SAMPLE_TRANSACTION)
		hl_out_printf(out, "... transaction: %" PRIx64 "\n", sample->transaction);
}

static void print_owner(const struct hl_dump *dump, const struct hl_hit *hit)
{
	const struct hl_image *image = hl_frames_get(dump->frames, hit->leaf).image;
	hl_out_str(dump->out, " ... thread: ");
	hl_out_text(dump->out, hit->comm);
	hl_out_printf(dump->out, ":%d\n ...... dso: ", (int)hit->sample->tid);
	hl_out_text(dump->out, image ? hl_image_info(image)->path : "<not found>");
	hl_out_char(dump->out, '\n');
}

static void print_sample(const struct hl_dump *dump, const struct hl_item *item)
{
	const struct hl_sample *sample = item->sample;
	const struct perf_event_attr *attr = &sample->event->attr;
	bool has_both = (attr->sample_type & PERF_SAMPLE_IP) && (attr->sample_type & HL_SAMPLE_OFFSET_FIELDS);
	hl_out_printf(dump->out,
		      "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64 " addr: %#" PRIx64
		      "\n",
		      sample->misc, (int)sample->pid, (int)sample->tid,
		      has_both ? sample->classic_ip : sample->ip, sample->period, sample->addr);
	print_locations(sample, dump->out);
	if (attr->sample_type & PERF_SAMPLE_BRANCH_STACK)
		print_branches(sample, dump->out);
	print_regs(dump, "user", &sample->user_regs);
	print_regs(dump, "intr", &sample->interrupt_regs);
	print_scalars(sample, dump->out);
	if (attr->sample_type & PERF_SAMPLE_READ)
		print_counters(&sample->counters, attr->read_format, dump->out);
	if (item->hit_count)
		print_owner(dump, item->hits);
}

static struct hl_error *print_deferred_chain(const struct hl_dump *dump, const struct hl_record *record)
{
	struct hl_deferred_chain deferred;
	HL_TRY(hl_decode_deferred_chain(dump->decoder, record, &deferred));
	hl_out_printf(dump->out, "PERF_RECORD_CALLCHAIN_DEFERRED(IP, 0x%x): %d/%d: %#" PRIx64 "\n",
		      record->misc, (int)deferred.pid, (int)deferred.tid, deferred.cookie);
	print_chain(deferred.chain, record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID, NULL, dump->out);
	return NULL;
}

static struct hl_error *print_other(const struct hl_record *record, struct hl_out *out)
{
	if (record->type == PERF_RECORD_LOST) {
		struct hl_lost_record lost;
		HL_TRY(hl_decode_lost(record, &lost));
		hl_out_printf(out, "PERF_RECORD_LOST: id:%" PRIu64 ": lost:%" PRIu64, lost.id, lost.count);
	} else {
		HL_TRY(hl_print_record_text(record, out));
	}
	hl_out_str(out, hl_record_is_note(record) ? " (a note by hotline)\n" : "\n");
	return NULL;
}

static void print_place(const struct hl_dump *dump, const struct hl_item *item)
{
	const struct hl_record *record = item->record;
	uint64_t fields = dump->recording->events.items[0]->attr.sample_type;
	struct hl_sample_id trailer;
	hl_decode_sample_id(record, &trailer);
	if (fields & PERF_SAMPLE_CPU)
		hl_out_printf(dump->out, "%d ",
			      record->event ? (int)(item->sample ? item->sample->cpu : trailer.cpu) : 0);
	if (fields & PERF_SAMPLE_TIME)
		hl_out_printf(dump->out, "%" PRIu64 " ", record->time);
	hl_out_printf(dump->out, "%#" PRIx64 " [%#x]: ", record->position, record->size);
}

struct hl_error *hl_dump_item(const struct hl_dump *dump, const struct hl_item *item)
{
	const struct hl_record *record = item->record;
	hl_out_printf(dump->out, "\n%#" PRIx64 "@", record->position);
	hl_out_text(dump->out, dump->recording->is_pipe ? "pipe" : dump->path);
	hl_out_printf(dump->out, " [%#x]: event: %u\n", record->size, record->type);
	print_bytes(record, dump->out);
	hl_out_char(dump->out, '\n');
	print_place(dump, item);
	if (item->sample) {
		print_sample(dump, item);
		return NULL;
	}
	return record->type == HL_RECORD_CALLCHAIN_DEFERRED ? print_deferred_chain(dump, record)
							    : print_other(record, dump->out);
}
