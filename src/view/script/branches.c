#include "view/script/branches.h"

#include "view/script/fields.h"
#include "view/script/frame_text.h"

/* The kernel's struct perf_branch_entry. */
enum {
	MISPREDICTED = 1 << 0,
	PREDICTED = 1 << 1,
	IN_TRANSACTION = 1 << 2,
	ABORTED = 1 << 3,
	CYCLES_SHIFT = 4,
	TYPE_SHIFT = 20,
	EXTENDED_TYPE_SHIFT = 26,
	TYPE_IS_EXTENDED = 15,
};

static const char *type_name(uint64_t flags)
{
	static const char *const names[] = { "",	 "COND", "UNCOND",  "IND",    "CALL",
					     "IND_CALL", "RET",	 "SYSCALL", "SYSRET", "COND_CALL",
					     "COND_RET", "ERET", "IRQ",	    "SERROR", "NO_TX" };
	static const char *const extended_names[] = { "FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
						      "ARCH_2",	    "ARCH_3",	  "ARCH_4",	"ARCH_5" };
	unsigned type = (flags >> TYPE_SHIFT) & 0xf;
	unsigned extended = (flags >> EXTENDED_TYPE_SHIFT) & 0xf;
	if (type != TYPE_IS_EXTENDED)
		return names[type];
	return extended < HL_COUNT_OF(extended_names) ? extended_names[extended] : "";
}

static void write_flags(struct hl_out *out, uint64_t flags)
{
	hl_out_str(out, flags & PREDICTED ? "/P" : flags & MISPREDICTED ? "/M" : "/-");
	hl_out_str(out, flags & IN_TRANSACTION ? "/X" : "/-");
	hl_out_str(out, flags & ABORTED ? "/A/" : "/-/");
	hl_out_unsigned(out, (uint16_t)(flags >> CYCLES_SHIFT), 0);
	hl_out_char(out, '/');
	hl_out_str(out, type_name(flags));
	hl_out_char(out, ' ');
}

struct branch_writer {
	struct hl_out *out;
	struct hl_stream *stream;
	struct hl_names *names;
	const struct hl_sample *sample;
	unsigned form;
	bool with_dso;
};

static struct hl_error *write_end(const struct branch_writer *writer, uint64_t address)
{
	struct hl_frame frame = { .offset = { address } };
	hl_frame_id id = HL_NO_ID;
	if (writer->form != HL_FIELD_BRANCHES || writer->with_dso) {
		uint8_t cpu_mode = writer->sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
		id = hl_stream_frame(writer->stream, writer->sample, cpu_mode, (struct hl_addr){ address });
		HL_TRY_ALLOC(id != HL_NO_ID);
		frame = hl_frames_get(hl_names_frames(writer->names), id);
	}
	if (writer->form == HL_FIELD_BRANCH_SYMBOLS) {
		const struct hl_function *function;
		HL_TRY(hl_names_function(writer->names, id, &function));
		hl_script_write_symbol(writer->out, function, frame.offset, true);
	} else {
		hl_out_str(writer->out, "0x");
		hl_out_hex(writer->out, writer->form == HL_FIELD_BRANCHES ? address : frame.offset.v, 0);
	}
	if (writer->with_dso)
		hl_script_write_dso(writer->out, frame.image);
	return NULL;
}

struct hl_error *hl_script_write_branches(struct hl_out *out, struct hl_stream *stream,
					  struct hl_names *names, const struct hl_sample *sample,
					  unsigned fields)
{
	struct branch_writer writer = {
		out, stream, names, sample, HL_FIELD_BRANCHES, fields & HL_FIELD_DSO
	};
	if (!(fields & HL_FIELD_BRANCHES))
		writer.form =
			fields & HL_FIELD_BRANCH_SYMBOLS ? HL_FIELD_BRANCH_SYMBOLS : HL_FIELD_BRANCH_OFFSETS;
	for (uint32_t i = 0; i < sample->branches.count; i++) {
		const struct hl_branch *branch = &sample->branches.items[i];
		hl_out_repeat(out, ' ', writer.form != HL_FIELD_BRANCH_SYMBOLS);
		HL_TRY(write_end(&writer, branch->from));
		hl_out_char(out, '/');
		HL_TRY(write_end(&writer, branch->to));
		write_flags(out, branch->flags);
	}
	return NULL;
}
