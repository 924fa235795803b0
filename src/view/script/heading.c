#include "view/script/heading.h"

#include "base/clock.h"
#include "base/text.h"

enum { COMM_WIDTH = 16, ID_WIDTH = 5, SECONDS_WIDTH = 5 };

void hl_heading_writer_deinit(struct hl_heading_writer *writer)
{
	hl_out_deinit(&writer->thread_text);
	hl_out_deinit(&writer->second_text);
}

static void write_ids(const struct hl_heading *heading, unsigned fields, struct hl_out *out)
{
	bool has_both = (fields & HL_FIELD_PID) && (fields & HL_FIELD_TID);
	hl_out_signed(out, (int32_t)(fields & HL_FIELD_PID ? heading->pid : heading->tid), ID_WIDTH);
	if (has_both) {
		hl_out_char(out, '/');
		hl_out_signed(out, (int32_t)heading->tid, -ID_WIDTH);
	}
	hl_out_char(out, ' ');
}

static void write_thread(struct hl_heading_writer *writer, const struct hl_heading *heading, unsigned fields,
			 bool chain_follows, struct hl_out *out)
{
	struct hl_out *text = &writer->thread_text;
	const struct hl_heading *latest = &writer->latest;
	if (heading->comm != latest->comm || heading->tid != latest->tid || heading->pid != latest->pid ||
	    fields != writer->latest_fields || chain_follows != writer->latest_had_chain) {
		writer->latest = *heading;
		writer->latest_fields = fields;
		writer->latest_had_chain = chain_follows;
		text->size = 0;
		if (fields & HL_FIELD_COMM) {
			hl_out_text_padded(text, heading->comm, chain_follows ? 0 : COMM_WIDTH);
			hl_out_char(text, ' ');
		}
		if (fields & (HL_FIELD_PID | HL_FIELD_TID))
			write_ids(heading, fields, text);
	}
	hl_out_append(out, text);
}

static void write_cpu(uint32_t cpu, struct hl_out *out)
{
	hl_out_char(out, '[');
	if (cpu == UINT32_MAX)
		hl_out_str(out, "-01");
	else
		hl_out_zero_padded(out, cpu, 3);
	hl_out_str(out, "] ");
}

/* One bit of `misc` means something different in each type of record. */
static const char *misc_remark(const struct hl_heading *heading)
{
	if (!(heading->misc & PERF_RECORD_MISC_MMAP_DATA))
		return "";
	switch (heading->record_type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return "M";
	case PERF_RECORD_COMM:
		return "E";
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return heading->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? "Sp" : "S";
	default:
		return "";
	}
}

static void write_misc(const struct hl_heading *heading, struct hl_out *out)
{
	static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = { "",  "K", "U", "H",
									      "G", "g", "",  "" };
	const char *mode = modes[heading->misc & PERF_RECORD_MISC_CPUMODE_MASK];
	hl_out_printf(out, "%s%-*s", mode, 6 - (int)strlen(mode), misc_remark(heading));
}

static inline void write_fraction(const struct hl_heading_writer *writer, uint32_t nanoseconds,
				  struct hl_out *out)
{
	if (writer->options->nanoseconds)
		hl_out_zero_padded(out, nanoseconds, 9);
	else
		hl_out_zero_padded(out, nanoseconds / HL_NS_PER_US, 6);
}

static void write_time_of_day(const struct hl_heading_writer *writer, uint64_t time, struct hl_out *out)
{
	const struct hl_clock_reference *clock = &writer->recording->clock;
	uint64_t wall = clock->wall_ns + (time - clock->clock_ns);
	time_t seconds = (time_t)(wall / HL_NS_PER_SECOND);
	struct tm parts;
	char text[64];
	if (time && localtime_r(&seconds, &parts) && strftime(text, sizeof text, "%F %T.", &parts)) {
		hl_out_str(out, text);
		write_fraction(writer, (uint32_t)(wall % HL_NS_PER_SECOND), out);
	} else {
		hl_out_printf(out, "%*s", writer->options->nanoseconds ? 29 : 26, "N/A");
	}
	hl_out_char(out, ' ');
}

static void write_time(struct hl_heading_writer *writer, uint64_t time, struct hl_out *out)
{
	if (!writer->first_time)
		writer->first_time = writer->previous_time = time;
	uint64_t origin = writer->options->time_since_previous ? writer->previous_time
			  : writer->options->time_since_first  ? writer->first_time
							       : 0;
	writer->previous_time = time;
	time -= HL_MIN(origin, time);
	struct hl_out *text = &writer->second_text;
	if (HL_UNLIKELY(time < writer->second || time - writer->second >= HL_NS_PER_SECOND || !text->size)) {
		writer->second = time - time % HL_NS_PER_SECOND;
		text->size = 0;
		hl_out_unsigned(text, time / HL_NS_PER_SECOND, SECONDS_WIDTH);
		hl_out_char(text, '.');
	}
	hl_out_append(out, text);
	write_fraction(writer, (uint32_t)(time - writer->second), out);
	hl_out_str(out, ": ");
}

void hl_heading_write(struct hl_heading_writer *writer, const struct hl_heading *heading, unsigned fields,
		      bool chain_follows, struct hl_out *out)
{
	write_thread(writer, heading, fields, chain_follows, out);
	if (fields & HL_FIELD_CPU)
		write_cpu(heading->cpu, out);
	if (fields & HL_FIELD_MISC)
		write_misc(heading, out);
	if (fields & HL_FIELD_TIME_OF_DAY)
		write_time_of_day(writer, heading->time, out);
	if (fields & HL_FIELD_TIME)
		write_time(writer, heading->time, out);
}
