#include "record/events/generic.h"

#include <stdio.h>
#include <strings.h>

#include "base/text.h"

struct fixed_event {
	uint32_t type;
	uint64_t config;
	const char *name, *alias, *description;
};

#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config

static const struct fixed_event fixed_events[] = {
	{ HARDWARE(BRANCH_INSTRUCTIONS), "branch-instructions", "branches", "Branches taken or not" },
	{ HARDWARE(BRANCH_MISSES), "branch-misses", NULL, "Mispredicted branches" },
	{ HARDWARE(BUS_CYCLES), "bus-cycles", NULL, "Cycles of the bus clock" },
	{ HARDWARE(CACHE_MISSES), "cache-misses", NULL, "Misses, usually in the last-level cache" },
	{ HARDWARE(CACHE_REFERENCES), "cache-references", NULL, "Accesses, usually to the last-level cache" },
	{ HARDWARE(CPU_CYCLES), "cpu-cycles", "cycles", "Cycles at the CPU's current frequency" },
	{ HARDWARE(INSTRUCTIONS), "instructions", NULL, "Instructions completed" },
	{ HARDWARE(REF_CPU_CYCLES), "ref-cycles", NULL, "Cycles at the CPU's nominal frequency" },
	{ HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend",
	  "Cycles spent waiting for data or an execution unit" },
	{ HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend",
	  "Cycles spent waiting for instructions" },
	{ SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", NULL, "Unaligned accesses that the kernel fixed" },
	{ SOFTWARE(BPF_OUTPUT), "bpf-output", NULL, "Records written by BPF programs" },
	{ SOFTWARE(CGROUP_SWITCHES), "cgroup-switches", NULL, "Switches to a task of another cgroup" },
	{ SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs", "Times that a task left the CPU" },
	{ SOFTWARE(CPU_CLOCK), "cpu-clock", NULL, "Nanoseconds, by a timer on each CPU" },
	{ SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations", "Moves to another CPU" },
	{ SOFTWARE(DUMMY), "dummy", NULL, "Counts nothing" },
	{ SOFTWARE(EMULATION_FAULTS), "emulation-faults", NULL, "Instructions that the kernel emulated" },
	{ SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", NULL, "Page faults that waited for storage" },
	{ SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", NULL, "Page faults served from memory" },
	{ SOFTWARE(PAGE_FAULTS), "page-faults", "faults", "All page faults" },
	{ SOFTWARE(TASK_CLOCK), "task-clock", NULL, "Nanoseconds that the task ran" },
};

/* A cache event is spelt CACHE[-OPERATION][-RESULT], and each part has several spellings. */
enum { MAX_SPELLINGS = 5, OPERATION_SHIFT = 8, RESULT_SHIFT = 16 };
typedef const char *const spellings[MAX_SPELLINGS];

static spellings caches[] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

/* Singular, then plural. */
static spellings operations[] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static spellings results[] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "Reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

static bool cache_has_operation(size_t cache, size_t operation)
{
	if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
		return operation == PERF_COUNT_HW_CACHE_OP_READ;
	return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* Steps over one of the parts and the dash after it, if `*text` begins with one. */
static bool take_part(const char **text, spellings *parts, size_t count, size_t *index)
{
	for (size_t part = 0; part < count; part++) {
		for (const char *const *spelling = parts[part]; *spelling; spelling++) {
			size_t length = strlen(*spelling);
			if (strncasecmp(*text, *spelling, length) != 0)
				continue;
			const char *rest = *text + length;
			if (*rest && (rest[0] != '-' || !rest[1]))
				continue;
			*text = *rest ? rest + 1 : rest;
			*index = part;
			return true;
		}
	}
	return false;
}

static bool find_cache_event(const char *name, struct perf_event_attr *attr)
{
	size_t cache, operation = PERF_COUNT_HW_CACHE_OP_READ, result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
	if (!take_part(&name, caches, HL_COUNT_OF(caches), &cache))
		return false;
	take_part(&name, operations, HL_COUNT_OF(operations), &operation);
	take_part(&name, results, HL_COUNT_OF(results), &result);
	if (*name || !cache_has_operation(cache, operation))
		return false;
	attr->type = PERF_TYPE_HW_CACHE;
	attr->config = cache | operation << OPERATION_SHIFT | result << RESULT_SHIFT;
	return true;
}

bool hl_generic_event_find(const char *name, struct perf_event_attr *attr)
{
	for (const struct fixed_event *event = fixed_events; event < fixed_events + HL_COUNT_OF(fixed_events);
	     event++) {
		if (hl_equal(name, event->name) || (event->alias && hl_equal(name, event->alias))) {
			attr->type = event->type;
			attr->config = event->config;
			return true;
		}
	}
	return find_cache_event(name, attr);
}

static struct hl_error *each_cache_event(const struct hl_catalog_visitor *visitor)
{
	char name[64];
	struct hl_known_event known = { .kind = HL_EVENT_CACHE, .name = name };
	for (size_t cache = 0; cache < HL_COUNT_OF(caches); cache++) {
		for (size_t operation = 0; operation < HL_COUNT_OF(operations); operation++) {
			if (!cache_has_operation(cache, operation))
				continue;
			snprintf(name, sizeof name, "%s-%s-misses", caches[cache][0],
				 operations[operation][0]);
			HL_TRY(visitor->visit(visitor->context, &known));
			snprintf(name, sizeof name, "%s-%s", caches[cache][0], operations[operation][1]);
			HL_TRY(visitor->visit(visitor->context, &known));
		}
	}
	return NULL;
}

struct hl_error *hl_generic_event_each(enum hl_event_kind kind, const struct hl_catalog_visitor *visitor)
{
	if (kind == HL_EVENT_CACHE)
		return each_cache_event(visitor);
	uint32_t type = kind == HL_EVENT_HARDWARE ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
	for (size_t i = 0; i < HL_COUNT_OF(fixed_events); i++) {
		const struct fixed_event *event = &fixed_events[i];
		struct hl_known_event known = { kind, event->name, event->alias, event->description };
		if (event->type == type)
			HL_TRY(visitor->visit(visitor->context, &known));
	}
	return NULL;
}
