#include "record/events/tracing_data.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "perfdata/tracing.h"

static struct hl_error *read_below(const char *tracefs, const char *name, struct hl_arena *arena,
				   struct hl_bytes *out)
{
	HL_AUTO_FREE char *path = hl_format("%s/%s", tracefs, name);
	HL_TRY_ALLOC(path);
	HL_AUTO_OUT struct hl_out contents = { 0 };
	HL_TRY(hl_read_file(path, &contents));
	HL_TRY_ALLOC(hl_out_string(&contents));
	*out = (struct hl_bytes){ hl_arena_copy(arena, contents.data, contents.size), contents.size };
	HL_TRY_ALLOC(out->data);
	return NULL;
}

static struct hl_error *read_formats(const struct hl_selection *selection, struct hl_arena *arena,
				     struct hl_tracing *tracing)
{
	HL_AUTO_MAP HL_MAP(bool) ids = { 0 };
	hl_vec_foreach (event, &selection->events) {
		if (!event->trace_system || hl_map_find(&ids, event->attr.config))
			continue;
		const char *name =
			hl_arena_printf(arena, "events/%s/%s/format", event->trace_system, event->trace_name);
		HL_TRY_ALLOC(name && hl_map_insert(&ids, event->attr.config));
		struct hl_tracepoint_format format = { event->trace_system };
		HL_TRY(read_below(selection->tracefs, name, arena, &format.text));
		HL_TRY_ALLOC(hl_vec_push(&tracing->formats, format));
	}
	return NULL;
}

struct hl_error *hl_tracing_data_build(const struct hl_selection *selection, struct hl_out *out)
{
	HL_CLEANUP(hl_arena_deinit) struct hl_arena arena = { 0 };
	HL_AUTO_TRACING struct hl_tracing tracing = { HL_HOST_BIG_ENDIAN, sizeof(long),
						      (uint32_t)sysconf(_SC_PAGESIZE) };
	HL_TRY(read_formats(selection, &arena, &tracing));
	if (!tracing.formats.count)
		return NULL;
	HL_TRY(read_below(selection->tracefs, "events/header_page", &arena, &tracing.header_page));
	HL_TRY(read_below(selection->tracefs, "events/header_event", &arena, &tracing.header_event));
	/* Some fields point to the kernel's constant strings. Without this file they are shown as addresses.
	 */
	hl_error_destroy(read_below(selection->tracefs, "printk_formats", &arena, &tracing.printk_formats));
	hl_tracing_encode(&tracing, out);
	HL_TRY_ALLOC(!out->os_error);
	return NULL;
}
