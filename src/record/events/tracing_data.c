/* The layout is trace-cmd's version 0.6, in this host's byte order: a header, the ring buffer's own two
 * formats, ftrace's formats, the other formats by system, kallsyms, printk strings and process names. */
#include "record/events/tracing_data.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "record/events/tracefs.h"

static const char signature[] = "\x17\x08\x44tracing0.6";
static const char ftrace_system[] = "ftrace";

static void put_u32(struct hl_out *out, size_t value)
{
	hl_out_bytes(out, &(uint32_t){ (uint32_t)value }, sizeof(uint32_t));
}

static void put_u64(struct hl_out *out, uint64_t value)
{
	hl_out_bytes(out, &value, sizeof value);
}

static void put_string(struct hl_out *out, const char *text)
{
	hl_out_bytes(out, text, strlen(text) + 1);
}

static struct hl_error *read_below(const char *tracefs, const char *name, struct hl_out *contents)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", tracefs, name);
	HL_TRY_ALLOC(path);
	return hl_read_file(path, contents);
}

static struct hl_error *put_file(struct hl_out *out, const char *tracefs, const char *name)
{
	HL_AUTO_OUT struct hl_out contents = { 0 };
	HL_TRY(read_below(tracefs, name, &contents));
	put_u64(out, contents.size);
	hl_out_bytes(out, contents.data, contents.size);
	return NULL;
}

static struct hl_error *put_formats(struct hl_out *out, const struct hl_selection *selection,
				    const char *system)
{
	HL_CLEANUP(hl_interner_deinit) struct hl_interner names = { 0 };
	hl_vec_foreach (event, &selection->events)
		if (event->trace_system && hl_equal(event->trace_system, system))
			HL_TRY_ALLOC(hl_intern_string(&names, event->trace_name));
	put_u32(out, hl_interner_count(&names));
	hl_vec_foreach (name, &names.keys) {
		HL_AUTO_FREE char *format =
			hl_format("events/%s/%s/format", system, (const char *)name->data);
		HL_TRY_ALLOC(format);
		HL_TRY(put_file(out, selection->tracefs, format));
	}
	return NULL;
}

static struct hl_error *put_systems(struct hl_out *out, const struct hl_selection *selection)
{
	HL_CLEANUP(hl_interner_deinit) struct hl_interner systems = { 0 };
	hl_vec_foreach (event, &selection->events)
		if (event->trace_system && !hl_equal(event->trace_system, ftrace_system))
			HL_TRY_ALLOC(hl_intern_string(&systems, event->trace_system));
	HL_TRY(put_formats(out, selection, ftrace_system));
	put_u32(out, hl_interner_count(&systems));
	hl_vec_foreach (system, &systems.keys) {
		put_string(out, system->data);
		HL_TRY(put_formats(out, selection, system->data));
	}
	return NULL;
}

/* Some fields are addresses of the kernel's constant strings, which this file spells out. Without it they
 * are shown as addresses. */
static void put_kernel_strings(struct hl_out *out, const char *tracefs)
{
	HL_AUTO_OUT struct hl_out contents = { 0 };
	hl_error_destroy(read_below(tracefs, "printk_formats", &contents));
	put_u32(out, contents.size);
	hl_out_bytes(out, contents.data, contents.size);
}

struct hl_error *hl_tracing_data_build(const struct hl_selection *selection, struct hl_out *out)
{
	bool has_tracepoints = false;
	hl_vec_foreach (event, &selection->events)
		has_tracepoints |= event->trace_system != NULL;
	if (!has_tracepoints)
		return NULL;

	put_string(out, signature);
	hl_out_char(out, HL_HOST_BIG_ENDIAN);
	hl_out_char(out, sizeof(long));
	put_u32(out, (size_t)sysconf(_SC_PAGESIZE));
	put_string(out, "header_page");
	HL_TRY(put_file(out, selection->tracefs, "events/header_page"));
	put_string(out, "header_event");
	HL_TRY(put_file(out, selection->tracefs, "events/header_event"));
	HL_TRY(put_systems(out, selection));
	put_u32(out, 0); /* kallsyms */
	put_kernel_strings(out, selection->tracefs);
	put_u64(out, 0); /* the names of processes, which the recording has anyway */
	HL_TRY_ALLOC(!out->os_error);
	return NULL;
}
