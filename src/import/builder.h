/* What the importers share: making events, frames and hits out of names and numbers. */
#pragma once

#include "base/map.h"
#include "base/out.h"
#include "import/import.h"

#define HL_IMPORT_UNKNOWN "[unknown]"

/* Zero-initialised but for the first three fields, it is empty. */
struct hl_builder {
	struct hl_stream_options options;
	struct hl_recording *recording;
	struct hl_import_sink sink;

	uint64_t hit_count;
	struct hl_interner strings;
	struct hl_interner event_names; /* numbered as the recording's events */
	struct hl_interner frame_keys;
	HL_VEC(hl_frame_id) frames; /* by key */
	struct hl_out key;
};

/* Where a frame is. */
struct hl_imported_code {
	const char *path; /* of the binary, or NULL */
	struct hl_build_id build_id;
	bool is_kernel;
	struct hl_source_frames functions;
};

/* What an event's periods are. */
enum hl_imported_unit { HL_IMPORTED_COUNT, HL_IMPORTED_RUNNING_NS, HL_IMPORTED_WAITING_NS };

struct hl_imported_sample {
	const struct hl_event *event;
	const char *comm;	/* or NULL */
	uint32_t pid, tid, cpu; /* UINT32_MAX if unknown */
	uint64_t time;
	uint64_t period;
	uint64_t count; /* of the samples that it stands for; 0 is taken as 1 */
	struct hl_stack stack;
	bool has_no_chain; /* the stack is only the sampled address */
};

#define HL_IMPORTED_SAMPLE_INIT .pid = UINT32_MAX, .tid = UINT32_MAX, .cpu = UINT32_MAX

void hl_builder_deinit(struct hl_builder *builder);

/* `sample_type` has the PERF_SAMPLE_ bits of the fields that the input gives. */
struct hl_error *hl_builder_event(struct hl_builder *builder, const char *name, enum hl_imported_unit unit,
				  uint64_t sample_type, const struct hl_event **out) HL_MUST_USE;
struct hl_error *hl_builder_frame(struct hl_builder *builder, const struct hl_imported_code *code,
				  hl_frame_id *out) HL_MUST_USE;
struct hl_error *hl_builder_emit(struct hl_builder *builder, const struct hl_imported_sample *imported)
	HL_MUST_USE;
