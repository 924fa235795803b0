#include "cli/inspection.h"

#include "perfdata/reader.h"
#include "view/text/dump.h"
#include "view/text/header.h"
#include "view/text/stats.h"

#define FIELD(name) offsetof(struct hl_inspection, name)

const struct hl_option hl_inspection_options[] = {
	{ 0, "header", HL_OPTION_FLAG, FIELD(header), NULL,
	  "first show the machine, the command and the events" },
	{ 0, "header-only", HL_OPTION_FLAG, FIELD(header_only), NULL, "show only those" },
	{ 'I', "show-info", HL_OPTION_FLAG, FIELD(with_topology), NULL,
	  "in the header, list CPUs, caches and memory nodes" },
	{ 'D', "dump-raw-trace", HL_OPTION_FLAG, FIELD(dump), NULL,
	  "show every record, as bytes and decoded" },
	{ 0, "stats", HL_OPTION_FLAG, FIELD(stats), NULL, "count the records of each type" },
	HL_END_OF_LIST,
};

void hl_inspection_print_header(const struct hl_inspection *inspection, const struct hl_recording *recording,
				struct hl_out *out)
{
	if (inspection->header || inspection->header_only)
		hl_print_header(recording, inspection->with_topology, out);
}

static struct hl_error *walk_records(struct hl_stream *stream, const struct hl_inspection *inspection,
				     const struct hl_dump *dump)
{
	HL_CLEANUP(hl_stats_deinit) struct hl_stats stats = { 0 };
	while (!dump->out->os_error) {
		const struct hl_item *item;
		HL_TRY(hl_stream_next(stream, &item));
		if (!item)
			break;
		HL_TRY(hl_stats_add(&stats, item));
		if (inspection->dump)
			HL_TRY(hl_dump_item(dump, item));
	}
	hl_stats_print(&stats, dump->recording, dump->out);
	return NULL;
}

struct hl_error *hl_inspect(struct hl_cli *cli, const struct hl_analysis_settings *settings,
			    const struct hl_inspection *inspection)
{
	const char *path;
	HL_OWNED(hl_analysis) *analysis = NULL;
	HL_OWNED(hl_reader) *reader = NULL;
	HL_TRY(hl_analysis_only_input(settings, &path));
	HL_TRY(hl_analysis_create(cli, settings, &analysis));
	HL_TRY(hl_reader_open(path, &cli->console.notifier, &reader));
	struct hl_source *source = hl_reader_source(reader);

	hl_console_page(&cli->console);
	hl_inspection_print_header(inspection, source->recording, &cli->console.out);
	if (inspection->header_only)
		return NULL;

	struct hl_stream_options options = hl_analysis_stream_options(analysis);
	options.skip_stacks = options.keep_deferred_apart = true;
	HL_OWNED(hl_stream) *stream = NULL;
	HL_OWNED(hl_decoder) *decoder = NULL;
	HL_TRY(hl_stream_create(source, &options, &stream));
	HL_TRY(hl_decoder_create(&decoder));
	return walk_records(
		stream, inspection,
		&(struct hl_dump){ path, source->recording, &analysis->frames, decoder, &cli->console.out });
}
