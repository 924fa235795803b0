#include "view/explain/cures.h"

#include <fnmatch.h>

#include "base/text.h"
#include "binary/status.h"

#define DEBUGINFOD "`export DEBUGINFOD_URLS=https://debuginfod.elfutils.org/`"
#define FETCH_ARCHIVE "run `hotline archive` where it was recorded, and `hotline archive --unpack` here"

struct runtime {
	const char *pattern;	   /* for a thread's name, or a file's in the stack */
	const char *for_names;	   /* how to start it so that it names its code */
	const char *for_jitdump;   /* so that it gives times and lines too; or NULL */
	const char *for_unwinding; /* or NULL */
};

static const struct runtime runtimes[] = {
	{ "@(node|nodejs|libnode.so*)", "`node --perf-basic-prof --interpreted-frames-native-stack`",
	  "`node --perf-prof --interpreted-frames-native-stack`" },
	{ "deno", "`deno run --v8-flags=--perf-basic-prof`", "`deno run --v8-flags=--perf-prof`" },
	{ "@(java|libjvm.so)",
	  "`java -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit -XX:+PreserveFramePointer`", NULL,
	  "`java -XX:+PreserveFramePointer`" },
	{ "?(lib)python*", "`python -X perf`", "`python -X perf_jit`" },
	{ "@(dotnet|libcoreclr.so)", "`DOTNET_PerfMapEnabled=1`", "`DOTNET_PerfMapEnabled=1`" },
	{ "?(lib)ruby*", "`ruby --yjit-perf`" },
	{ "beam.smp", "`erl +JPperf true`", "`erl +JPperf true`" },
	{ "?(lib)julia*", "`ENABLE_JITPROFILING=1`", "`ENABLE_JITPROFILING=1`" },
	{ "wasmtime", "`wasmtime --profile=perfmap`", "`wasmtime --profile=jitdump`" },
	{ "mono*", "`mono --jitmap`" },
	{ "qemu-*", "`-perfmap`", "`-jitdump`" },
};

static const struct runtime *runtime_named(const char *name)
{
	for (size_t i = 0; name && i < HL_COUNT_OF(runtimes); i++)
		if (fnmatch(runtimes[i].pattern, name, FNM_EXTMATCH) == 0)
			return &runtimes[i];
	return NULL;
}

/* Threads get renamed, so a runtime may show only in the files of the stack. All fields NULL if unknown. */
static struct runtime runtime_of(const struct hl_explanation *explanation, const struct hl_finding *finding)
{
	const struct runtime *runtime = runtime_named(finding->example->origin->comm);
	struct hl_stack stack = hl_profile_stack(explanation->profile, finding->example->stack);
	for (uint32_t i = 0; !runtime && i < stack.depth; i++) {
		const struct hl_image *image = hl_frames_get(explanation->frames, stack.frames[i]).image;
		runtime = image ? runtime_named(hl_image_info(image)->short_name) : NULL;
	}
	return runtime ? *runtime : (struct runtime){ 0 };
}

static void print_restart(struct hl_out *out, const char *way, const char *otherwise)
{
	if (way)
		hl_out_printf(out, "record again, starting it with %s", way);
	else
		hl_out_str(out, otherwise);
}

static bool is_jit(const struct hl_image *image)
{
	return image && (hl_image_info(image)->kind == HL_IMAGE_ANONYMOUS ||
			 hl_image_info(image)->kind == HL_IMAGE_JITTED);
}

static const char *cure_for_debug_info(const struct hl_image_info *info)
{
	switch (info->kind) {
	case HL_IMAGE_KERNEL:
		return "install the kernel's debug package, or pass `--vmlinux FILE`";
	case HL_IMAGE_VDSO:
	case HL_IMAGE_MODULE:
		return "install the kernel's debug package, or `hotline buildid-cache --add DEBUG_FILE`";
	case HL_IMAGE_FILE:
		if (fnmatch("?(/usr)/@(?(s)bin|lib*)/*", info->path, FNM_EXTMATCH) == 0)
			return "install its debug package, or " DEBUGINFOD;
		return "build it with `-g` and do not strip it, or `hotline buildid-cache --add DEBUG_FILE`";
	default:
		return "none: no file describes this code";
	}
}

static const char *cure_for_file(struct hl_image *image)
{
	const struct hl_image_info *info = hl_image_info(image);
	enum hl_image_problem problem = hl_image_status(image)->problem;
	if (problem == HL_PROBLEM_NONE)
		return cure_for_debug_info(info);
	if (problem == HL_PROBLEM_FORBIDDEN)
		return "run as a user who may read it";
	if (problem == HL_PROBLEM_HIDDEN)
		return "run as root, or `sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`";
	if (info->kind == HL_IMAGE_KERNEL || info->kind == HL_IMAGE_MODULE)
		return "pass that machine's /proc/kallsyms with `--kallsyms FILE`, or " FETCH_ARCHIVE;
	if (!info->build_id.size)
		return "record again with `hotline record`, which keeps the files, or give the original's "
		       "folder with `--symfs DIR`";
	return "`hotline buildid-cache --add FILE` with the build that ran, or " FETCH_ARCHIVE;
}

static void print_cure_for_names(struct hl_out *out, struct hl_image *image, const struct runtime *runtime)
{
	if (!is_jit(image))
		hl_out_str(out, cure_for_file(image));
	else if (hl_image_status(image)->problem == HL_PROBLEM_UNTRUSTED)
		hl_out_str(out, "pass `--force` if you trust its owner");
	else
		print_restart(out, runtime->for_names,
			      "have the program write /tmp/perf-PID.map or a jitdump for the code that it "
			      "generates");
}

static void print_cure_for_cut(struct hl_out *out, const struct hl_finding *finding,
			       const struct runtime *runtime)
{
	static const char *const cures[HL_STACK_END_COUNT] = {
		[HL_STACK_CUT_DUMP_ENDED] =
			"record with a larger dump: `hotline record --call-graph dwarf,65528`",
		[HL_STACK_CUT_NO_TABLES] =
			"build it with `-fasynchronous-unwind-tables` or `-fno-omit-frame-pointer`",
		[HL_STACK_CUT_NO_FILE] =
			"record with `hotline record`, which unwinds while the files are there",
		[HL_STACK_CUT_UNMAPPED] =
			"build code that switches stacks, or is written in assembly, with unwind "
			"directives (`.cfi_*`) or `-fno-omit-frame-pointer`",
		[HL_STACK_CUT_BAD_RULE] =
			"check its `.cfi_*` directives, or use `hotline record --call-graph fp`",
		[HL_STACK_CUT_NO_REGISTERS] = "none: the thread was starting or ending",
		[HL_STACK_CUT_TOO_DEEP] = "none: the innermost frames are kept",
		[HL_STACK_CUT_OTHER_STACK] = "`hotline record --call-graph fp`, with code built with "
					     "`-fno-omit-frame-pointer`",
		[HL_STACK_CUT_UNSTABLE] =
			"`hotline record --call-graph dwarf,65528`, or `--call-graph fp` with code "
			"built with `-fno-omit-frame-pointer`",
		[HL_STACK_CUT_NEVER_ARRIVED] =
			"record with larger buffers (`-m 8M`), or with `--call-graph fp`",
	};
	if (is_jit(finding->image) || (finding->stack_end == HL_STACK_CUT_UNMAPPED && runtime->for_unwinding))
		print_restart(out, runtime->for_unwinding,
			      "have the runtime keep frame pointers in its code");
	else if (finding->stack_end == HL_STACK_CUT_NO_FILE && finding->image &&
		 hl_image_status(finding->image)->problem)
		hl_out_str(out, cure_for_file(finding->image));
	else
		hl_out_str(out, cures[finding->stack_end] ?: "none");
}

void hl_print_cure(const struct hl_explanation *explanation, const struct hl_finding *finding,
		   struct hl_out *out)
{
	static const char *const fixed_cures[] = {
		[HL_FINDING_LOST] =
			"record with larger buffers or a lower rate: `hotline record -m 8M -F 499`",
		[HL_FINDING_UNMAPPED] =
			"record with `hotline record`: these are mostly a frame-pointer walk's errors",
		[HL_FINDING_INTERPRETED] = "record again, starting it with `python -X perf` (3.12 or later)",
		[HL_FINDING_UNVERIFIED] =
			"record with `hotline record`, which identifies and keeps each file",
		[HL_FINDING_RECONSTRUCTED] =
			"record with a larger dump: `hotline record --call-graph dwarf,65528`",
		[HL_FINDING_UNCHECKED] = "record with plain `hotline record`, which needs no frame pointers",
		[HL_FINDING_NO_STACKS] = "record with plain `hotline record`, which takes stacks",
		[HL_FINDING_PARTIAL_DWARF] = "put that file beside the binary, or rebuild and record again",
	};
	struct runtime runtime = finding->example ? runtime_of(explanation, finding) : (struct runtime){ 0 };
	if (finding->kind == HL_FINDING_NO_NAMES)
		print_cure_for_names(out, finding->image, &runtime);
	else if (finding->kind == HL_FINDING_CUT)
		print_cure_for_cut(out, finding, &runtime);
	else if (finding->kind == HL_FINDING_AMBIGUOUS &&
		 hl_image_info(finding->image)->kind == HL_IMAGE_JITTED)
		hl_out_str(out, "record with the dump's clock: `hotline record`, or `perf record -k mono`");
	else if (finding->kind == HL_FINDING_AMBIGUOUS ||
		 (finding->kind == HL_FINDING_NO_LINES && is_jit(finding->image)))
		print_restart(out,
			      hl_image_info(finding->image)->kind == HL_IMAGE_ANONYMOUS ? runtime.for_jitdump
											: NULL,
			      "have the runtime write a jitdump with lines, if it can");
	else if (finding->kind == HL_FINDING_NO_LINES)
		hl_out_str(out, cure_for_debug_info(hl_image_info(finding->image)));
	else
		hl_out_str(out, fixed_cures[finding->kind]);
}
