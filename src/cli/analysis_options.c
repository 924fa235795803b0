#include "cli/analysis.h"

#define FIELD(name) offsetof(struct hl_analysis_settings, name)

const struct hl_option hl_input_options[] = {
	{ 'i', "input", HL_OPTION_LIST, FIELD(inputs), "FILE",
	  "the recording (default perf.data; - is standard input)" },
	{ 0, "symfs", HL_OPTION_STRING, FIELD(symfs), "DIR", "look for the recorded paths under DIR" },
	{ 0, "kallsyms", HL_OPTION_STRING, FIELD(kallsyms), "FILE",
	  "take the kernel's names from this copy of /proc/kallsyms" },
	{ 'k', "vmlinux", HL_OPTION_STRING, FIELD(vmlinux), "FILE",
	  "take the kernel's names, lines and code from FILE" },
	{ 'f', "force", HL_OPTION_FLAG, FIELD(force), NULL, "read JIT maps that belong to other users" },
	{ 0, "no-itrace", HL_OPTION_IGNORED, 0, NULL, "accepted: hardware traces are never decoded" },
	HL_END_OF_LIST,
};

const struct hl_option hl_stack_options[] = {
	{ 0, "max-stack", HL_OPTION_UNSIGNED, FIELD(max_stack), "N",
	  "keep only the innermost N frames (default: all)" },
	{ 0, "inline", HL_OPTION_CHOICE, FIELD(inlines), NULL,
	  "show inlined functions as frames (the default)" },
	{ 0, "no-demangle", HL_OPTION_FLAG, FIELD(mangled), NULL,
	  "show C++ and Rust names as they were linked" },
	{ 0, "demangle-kernel", HL_OPTION_IGNORED },
	{ 0, "stitch-lbr", HL_OPTION_FLAG, FIELD(stitch_lbr), NULL,
	  "extend LBR call stacks from each thread's previous sample" },
	HL_END_OF_LIST,
};

const struct hl_option hl_filter_options[] = {
	{ 'c', "comms", HL_OPTION_STRING, FIELD(filter.comms), "NAME,...", "only threads with these names" },
	{ 0, "pid", HL_OPTION_STRING, FIELD(filter.pids), "PID,...", "only these processes" },
	{ 0, "tid", HL_OPTION_STRING, FIELD(filter.tids), "TID,...", "only these threads" },
	{ 'C', "cpu", HL_OPTION_STRING, FIELD(filter.cpus), "0,2-3", "only these CPUs" },
	{ 0, "time", HL_OPTION_STRING, FIELD(filter.times), "START,END",
	  "only these times, in seconds as `script` shows them; or a slice such as 10%/2 or 0%-10%" },
	{ 'd', "dsos", HL_OPTION_STRING, FIELD(filter.dsos), "NAME,...", "only samples in these binaries" },
	{ 'S', "symbols", HL_OPTION_STRING, FIELD(filter.symbols), "NAME,...",
	  "only samples in these functions" },
	{ 0, "running", HL_OPTION_FLAG, FIELD(filter.only_running), NULL,
	  "of an --off-cpu recording, only the time spent running" },
	{ 0, "waiting", HL_OPTION_FLAG, FIELD(filter.only_waiting), NULL,
	  "of an --off-cpu recording, only the time spent blocked" },
	HL_END_OF_LIST,
};
