#include "perfdata/features.h"

#include "perfdata/attr.h"

enum { STRING_ALIGNMENT = 8, ZSTD_COMPRESSION = 1, MAX_PATH_SIZE = 4096 };

static void put_feature_string(struct hl_put put, const char *text)
{
	hl_put_u32(put, (uint32_t)HL_ALIGN_UP(strlen(text) + 1, STRING_ALIGNMENT));
	size_t start = put.out->size;
	hl_put_string(put, text);
	hl_put_padding(put, start);
}

static void put_text_if_known(struct hl_put put, const char *text)
{
	if (text)
		put_feature_string(put, text);
}

void hl_build_id_entry_encode(struct hl_put put, uint32_t type, const struct hl_recorded_file *file)
{
	if (!file->build_id.size || strlen(file->path) >= MAX_PATH_SIZE)
		return;
	size_t start = hl_begin_record(put, type, file->cpu_mode | HL_MISC_BUILD_ID_SIZE);
	hl_put_u32(put, UINT32_MAX); /* the pid that stands for the host */
	hl_out_bytes(put.out, file->build_id.bytes, HL_BUILD_ID_RECORDED_MAX);
	hl_out_char(put.out, (char)HL_MIN(file->build_id.size, HL_BUILD_ID_RECORDED_MAX));
	hl_out_repeat(put.out, 0, 3);
	hl_put_string(put, file->path);
	hl_put_padding(put, start);
	hl_end_record(put, start);
}

static void put_command_line(struct hl_put put, const struct hl_recording *recording)
{
	if (recording->command_line.count)
		hl_put_u32(put, (uint32_t)recording->command_line.count);
	hl_vec_foreach (word, &recording->command_line)
		put_feature_string(put, *word);
}

static void put_descriptions(struct hl_put put, const struct hl_recording *recording,
			     const struct hl_written_facts *written)
{
	hl_put_u32(put, (uint32_t)recording->events.count);
	hl_put_u32(put, written->attr_size);
	hl_vec_foreach (item, &recording->events) {
		const struct hl_event *event = *item;
		hl_attr_encode(&written->events[event->index], written->attr_size, put.big_endian, put.out);
		hl_put_u32(put, (uint32_t)event->ids.count);
		put_feature_string(put, event->name);
		hl_vec_foreach (id, &event->ids)
			hl_put_u64(put, *id);
	}
}

static void put_pmus(struct hl_put put, const struct hl_recording *recording)
{
	if (recording->pmus.count)
		hl_put_u32(put, (uint32_t)recording->pmus.count);
	hl_vec_foreach (pmu, &recording->pmus) {
		hl_put_u32(put, pmu->type);
		put_feature_string(put, pmu->name);
	}
}

static void put_groups(struct hl_put put, const struct hl_recording *recording)
{
	uint32_t count = 0;
	hl_vec_foreach (event, &recording->events)
		count += (*event)->group_size > 1;
	if (count)
		hl_put_u32(put, count);
	hl_vec_foreach (item, &recording->events) {
		const struct hl_event *event = *item;
		if (event->group_size <= 1)
			continue;
		put_feature_string(put, event->group_name ? event->group_name : HL_UNNAMED_GROUP);
		hl_put_u32(put, event->index);
		hl_put_u32(put, event->group_size);
	}
}

static void put_machine_numbers(struct hl_put put, const struct hl_recording *recording,
				enum hl_feature feature)
{
	if (feature == HL_FEATURE_NRCPUS && recording->cpus_available) {
		hl_put_u32(put, recording->cpus_available);
		hl_put_u32(put, recording->cpus_online);
	} else if (feature == HL_FEATURE_TOTAL_MEM && recording->memory_kib) {
		hl_put_u64(put, recording->memory_kib);
	} else if (feature == HL_FEATURE_CLOCK_DATA && recording->clock.wall_ns) {
		hl_put_u32(put, 1);
		hl_put_u32(put, recording->clock.clock);
		hl_put_u64(put, recording->clock.wall_ns);
		hl_put_u64(put, recording->clock.clock_ns);
	}
}

static void put_written_numbers(struct hl_put put, const struct hl_written_facts *written,
				enum hl_feature feature)
{
	if (feature == HL_FEATURE_SAMPLE_TIME && written->last_sample_time) {
		hl_put_u64(put, written->first_sample_time);
		hl_put_u64(put, written->last_sample_time);
	} else if (feature == HL_FEATURE_COMPRESSED && written->compression_level) {
		hl_put_u32(put, 0);
		hl_put_u32(put, ZSTD_COMPRESSION);
		hl_put_u32(put, (uint32_t)written->compression_level);
		hl_put_u32(put, written->compression_ratio);
		hl_put_u32(put, written->largest_expansion);
	}
}

static void put_section(struct hl_put put, const struct hl_recording *recording,
			const struct hl_written_facts *written, enum hl_feature feature)
{
	switch (feature) {
	case HL_FEATURE_TRACING_DATA:
		hl_out_bytes(put.out, recording->tracing_data.data, recording->tracing_data.size);
		break;
	case HL_FEATURE_BUILD_ID:
		hl_vec_foreach (file, &recording->files)
			hl_build_id_entry_encode(put, 0, file);
		break;
	case HL_FEATURE_HOSTNAME: /* always there: it shows a reader the size of the bitmap's words */
		put_feature_string(put, recording->hostname ? recording->hostname : "");
		break;
	case HL_FEATURE_OSRELEASE:
		put_text_if_known(put, recording->os_release);
		break;
	case HL_FEATURE_VERSION:
		put_text_if_known(put, recording->tool_version);
		break;
	case HL_FEATURE_ARCH:
		put_text_if_known(put, recording->arch);
		break;
	case HL_FEATURE_CPUDESC:
		put_text_if_known(put, recording->cpu_description);
		break;
	case HL_FEATURE_CPUID:
		put_text_if_known(put, recording->cpu_id);
		break;
	case HL_FEATURE_NRCPUS:
	case HL_FEATURE_TOTAL_MEM:
	case HL_FEATURE_CLOCK_DATA:
		put_machine_numbers(put, recording, feature);
		break;
	case HL_FEATURE_CMDLINE:
		put_command_line(put, recording);
		break;
	case HL_FEATURE_EVENT_DESC:
		put_descriptions(put, recording, written);
		break;
	case HL_FEATURE_PMU_MAPPINGS:
		put_pmus(put, recording);
		break;
	case HL_FEATURE_GROUP_DESC:
		put_groups(put, recording);
		break;
	case HL_FEATURE_SAMPLE_TIME:
	case HL_FEATURE_COMPRESSED:
		put_written_numbers(put, written, feature);
		break;
	case HL_FEATURE_AUXTRACE: /* these describe the file that was read, not the machine */
	case HL_FEATURE_DIR_FORMAT:
	case HL_FEATURE_BPF_PROG_INFO:
	case HL_FEATURE_BPF_BTF:
		break;
	default:
		hl_out_bytes(put.out, recording->features[feature].data, recording->features[feature].size);
	}
}

static bool samples_branches(const struct hl_recording *recording)
{
	hl_vec_foreach (event, &recording->events) {
		const struct perf_event_attr *attr = &(*event)->attr;
		if ((attr->sample_type & PERF_SAMPLE_BRANCH_STACK) &&
		    !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK))
			return true;
	}
	return false;
}

bool hl_feature_encode(const struct hl_recording *recording, const struct hl_written_facts *written,
		       enum hl_feature feature, struct hl_out *out)
{
	/* These two are only flags. */
	if (feature == HL_FEATURE_BRANCH_STACK)
		return samples_branches(recording);
	if (feature == HL_FEATURE_STAT)
		return recording->features[feature].data;
	size_t start = out->size;
	put_section((struct hl_put){ out, recording->big_endian }, recording, written, feature);
	return out->size > start;
}
