/* libhotline reads and makes profiles on Linux. It does four jobs:
 *
 *	hotline_reader		walks the samples of a perf.data recording, with their stacks
 *	hotline_symbolizer	names an offset in a binary
 *	hotline_unwinder	turns registers and stack bytes into a stack
 *	hotline_record()	runs a command and samples it
 *
 * The first three all give frames, which hotline_frame_function() and hotline_frame_places() name.
 *
 * Errors. A function that can fail returns NULL, or an error that the caller must free. It gives its result
 * through its last parameter, which it sets to NULL when it fails. The library never prints and never exits.
 * What the work can survive, such as a missing binary, goes to the `warn` callback of the options.
 *
 * Ownership. The caller owns errors, handles and outcomes. Whatever a function gives as a const pointer
 * belongs to the handle that it came from, and lasts until that handle is closed unless a shorter life is
 * stated. No pointer that the caller passes is kept, except `warn` and its context. No pointer may be NULL
 * unless its description allows that.
 *
 * Threads. A handle, with the frames that came from it, may be used by one thread at a time. Different
 * handles share nothing, and may be used at once. No function may be cancelled, or called from a signal
 * handler, and a handle must not be used on both sides of a fork().
 *
 * Text. Names, paths and messages come from other people's files. They end with a NUL, but are neither
 * escaped nor always UTF-8.
 *
 * Compatibility. This interface only grows. A struct that the caller fills begins with `size`: zero the
 * whole struct, then set that to its sizeof. A field left zero has its default. An older library refuses a
 * newer struct only if a field that it does not know is set. A struct that the library gives may gain fields
 * at its end, so never allocate one. An enumeration may gain values. */
#ifndef HOTLINE_HOTLINE_H
#define HOTLINE_HOTLINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define HOTLINE_API __attribute__((visibility("default")))
#define HOTLINE_MUST_USE __attribute__((warn_unused_result))
#else
#define HOTLINE_API
#define HOTLINE_MUST_USE
#endif

/* The version of the library in use, as "MAJOR.MINOR.PATCH". */
HOTLINE_API const char *hotline_version(void);

/* ---- Errors ---- */

struct hotline_error;

enum hotline_code {
	HOTLINE_ERROR_NO_MEMORY = 1,
	HOTLINE_ERROR_SYSTEM = 2,      /* a system call failed; see hotline_error_errno() */
	HOTLINE_ERROR_CORRUPT = 3,     /* the input breaks its format */
	HOTLINE_ERROR_UNSUPPORTED = 4, /* valid, but beyond this library or this machine */
	HOTLINE_ERROR_NOT_FOUND = 5,
	HOTLINE_ERROR_LIMIT = 6,   /* the input is past one of the library's limits */
	HOTLINE_ERROR_ARGUMENT = 7 /* the call itself is wrong */
};

HOTLINE_API enum hotline_code hotline_error_code(const struct hotline_error *error);
/* The errno value of a HOTLINE_ERROR_SYSTEM, and otherwise 0. */
HOTLINE_API int hotline_error_errno(const struct hotline_error *error);
/* For people to read; its wording may change. It lasts as long as the error. */
HOTLINE_API const char *hotline_error_message(const struct hotline_error *error);
/* `error` may be NULL. */
HOTLINE_API void hotline_error_free(struct hotline_error *error);

/* ---- Options ---- */

/* Never ask debuginfod for a file, even if DEBUGINFOD_URLS is set. */
#define HOTLINE_OFFLINE 1u

/* Wherever a function takes these, NULL means the defaults. */
struct hotline_options {
	size_t size;
	size_t flags;	      /* HOTLINE_OFFLINE */
	const char *store;    /* the folder that keeps binaries by build ID; by default ~/.debug */
	const char *symfs;    /* a folder to put before each path that is searched */
	const char *kallsyms; /* the kernel's symbols, in place of the store's or this machine's */
	const char *vmlinux;  /* the kernel's binary */
	/* Called during a call to the library, on the caller's thread. It must return, and must not use the
	 * handle. `message` lasts until it returns. By default warnings are dropped. */
	void (*warn)(void *context, const char *message);
	void *warn_context;
};

/* ---- Frames and their names ---- */

/* A place in some code. Within one handle, equal frames are equal pointers, so they can serve as keys.
 * Pass only the library's own pointer to the functions below, never a copy of the struct. */
struct hotline_frame {
	/* A path, or a name such as "[kernel.kallsyms]" or "[vdso]". NULL where nothing was mapped. */
	const char *image;
	/* In lower-case hex. NULL if there is none, or if a piped recording had not yet given it. */
	const char *build_id;
	/* The offset in the binary's file, which is not always the address that it was linked at. In the
	 * kernel, in code that has no file and where nothing was mapped, it is the address. In a module, a
	 * BPF program or one function of a jitdump, it is the distance from the start. */
	uint64_t offset;
	bool is_return; /* a return address: it is named after the call, one byte before `offset` */
	bool is_kernel;
};

/* A function that is active at a frame, and where in its source. */
struct hotline_place {
	const char *function; /* demangled, without parameters; NULL if unknown */
	const char *file;     /* NULL if unknown */
	uint32_t line;	      /* 0 if unknown */
	/* The place where this function was inlined, or NULL if it is the one that holds the frame. */
	const struct hotline_place *inlined_at;
};

/* Gives the demangled name of the function that holds the frame, or NULL if it is unknown. Within one
 * handle, equal names are equal pointers. This reads symbol tables on first need, but no line tables. */
HOTLINE_API struct hotline_error *hotline_frame_function(const struct hotline_frame *frame,
							 const char **name) HOTLINE_MUST_USE;

/* Gives the frame's innermost place. There is always one, and `inlined_at` leads from it to the function
 * of hotline_frame_function(). This reads debug information on first need, which costs much more. */
HOTLINE_API struct hotline_error *
hotline_frame_places(const struct hotline_frame *frame,
		     const struct hotline_place **innermost) HOTLINE_MUST_USE;

/* Whether the binary that names a frame is the one that ran. The last three give no names. */
enum hotline_trust {
	HOTLINE_IMAGE_VERIFIED = 0,
	HOTLINE_IMAGE_UNVERIFIED = 1, /* it is used, but there is nothing to check it against */
	HOTLINE_IMAGE_MISSING = 2,    /* or it may not be read, or the frame has no image */
	HOTLINE_IMAGE_CHANGED = 3,    /* only other builds of it were found */
	HOTLINE_IMAGE_DAMAGED = 4
};

/* Looks for the binary if that has not been done. A NULL frame counts as missing. */
HOTLINE_API enum hotline_trust hotline_frame_trust(const struct hotline_frame *frame);

/* ---- Stacks ---- */

/* How a stack ends. Every value above HOTLINE_STACK_RECONSTRUCTED means that its outer part is missing. */
enum hotline_stack_end {
	HOTLINE_STACK_UNCHECKED = 0,	     /* nothing shows whether it is whole, as with frame pointers */
	HOTLINE_STACK_WHOLE = 1,	     /* it reached its thread's entry */
	HOTLINE_STACK_RECONSTRUCTED = 2,     /* whole, but its outer part was read after the sample */
	HOTLINE_STACK_CUT_BYTES_ENDED = 3,   /* it goes on beyond the bytes that were copied */
	HOTLINE_STACK_CUT_NO_TABLES = 4,     /* in code with neither unwind tables nor a frame pointer */
	HOTLINE_STACK_CUT_NO_FILE = 5,	     /* in a binary that was not found */
	HOTLINE_STACK_CUT_UNMAPPED = 6,	     /* at an address in no known mapping */
	HOTLINE_STACK_CUT_BAD_RULE = 7,	     /* the tables are damaged, or need a register that is absent */
	HOTLINE_STACK_CUT_NO_REGISTERS = 8,  /* there was nothing to start from */
	HOTLINE_STACK_CUT_TOO_DEEP = 9,	     /* after some 7,800 frames */
	HOTLINE_STACK_CUT_OTHER_STACK = 10,  /* it goes on in another stack, as from a sigaltstack */
	HOTLINE_STACK_CUT_UNSTABLE = 11,     /* its outer part changed too fast to be reconstructed */
	HOTLINE_STACK_CUT_NEVER_ARRIVED = 12 /* the kernel deferred its user part, which never came */
};

struct hotline_stack {
	const struct hotline_frame *const *frames; /* innermost first; the frames outlast the stack */
	size_t depth;
	enum hotline_stack_end end;
};

/* ---- Reading a recording ---- */

struct hotline_reader;

/* The `pid`, `tid` or `cpu` of a sample that was recorded without it. */
#define HOTLINE_UNKNOWN UINT32_MAX

struct hotline_sample {
	const char *event; /* such as "cpu-clock" or "sched:sched_switch"; it outlasts the sample */
	const char *comm;  /* the thread's name at that time, or ":TID"; it outlasts the sample */
	/* It has at least the sampled frame, even in a recording without stacks. */
	const struct hotline_stack *stack;
	uint64_t time;	 /* in nanoseconds on the recording's clock; 0 if it was not recorded */
	uint64_t period; /* how many events the sample stands for; nanoseconds for a clock */
	uint32_t pid, tid, cpu;
};

/* What is known of a recording as a whole. */
struct hotline_summary {
	const char *cpu, *hostname, *os_release; /* as uname gave them; NULL if unknown */
	uint64_t lost_samples;			 /* those that the kernel dropped */
};

/* Opens a perf.data file, pipe or folder from hotline or perf, made on any CPU. "-" is standard input. */
HOTLINE_API struct hotline_error *hotline_reader_open(const char *path, const struct hotline_options *options,
						      struct hotline_reader **reader) HOTLINE_MUST_USE;

/* Gives the next sample in time order, or NULL at the end. Stacks that were recorded as raw bytes are
 * unwound. A sample that holds a group's counters is given once for each of them. The sample and its stack
 * last until the next call.
 *
 * Damage is not an error: the samples end there, with a warning that gives the byte offset. After an error
 * there are no more samples, but the frames can still be named. */
HOTLINE_API struct hotline_error *hotline_reader_next(struct hotline_reader *reader,
						      const struct hotline_sample **sample) HOTLINE_MUST_USE;

/* Gives what has been read so far, which is everything once the samples have ended. The next call of this
 * function overwrites it. */
HOTLINE_API struct hotline_error *
hotline_reader_summary(struct hotline_reader *reader,
		       const struct hotline_summary **summary) HOTLINE_MUST_USE;

/* `reader` may be NULL. */
HOTLINE_API void hotline_reader_close(struct hotline_reader *reader);

/* ---- Symbolizing ---- */

struct hotline_symbolizer;

/* A place in a binary. Give its path, its build ID or both. */
struct hotline_location {
	size_t size;
	/* Alone, it means the file that is there when this symbolizer is first asked about it. */
	const char *path;
	/* In hex. That build is looked for in the store, at `path`, in the system's debug folders and
	 * through debuginfod. No other build is ever used. */
	const char *build_id;
	size_t flags;	 /* HOTLINE_RETURN_ADDRESS */
	uint64_t offset; /* in the file; for a kernel module, from where it was loaded */
};

/* The offset is that of a return address. */
#define HOTLINE_RETURN_ADDRESS 1u

HOTLINE_API struct hotline_error *
hotline_symbolizer_open(const struct hotline_options *options,
			struct hotline_symbolizer **symbolizer) HOTLINE_MUST_USE;

/* Gives the frame at a location. It is an error if the binary cannot be had. An offset that lies in no
 * function is not: that frame has no name. */
HOTLINE_API struct hotline_error *hotline_symbolize(struct hotline_symbolizer *symbolizer,
						    const struct hotline_location *location,
						    const struct hotline_frame **frame) HOTLINE_MUST_USE;

/* `symbolizer` may be NULL. */
HOTLINE_API void hotline_symbolizer_close(struct hotline_symbolizer *symbolizer);

/* ---- Unwinding ---- */

/* It knows one process's mappings. It never touches that process, which may be another machine's. */
struct hotline_unwinder;

/* Some executable memory, as a line of /proc/PID/maps describes it. Say what it holds in one of four ways:
 *
 *	`path` alone	the file is opened at once, and it is an error if that fails
 *	`build_id`	found on first need, as for a location; `path` may say where to look
 *	`contents`	the ELF image of a vDSO, which is copied; it takes no `path` or `build_id`
 *	none of them	code without a file, as from a JIT, which is crossed by its frame pointers */
struct hotline_mapping {
	size_t size;
	const char *path;
	const char *build_id;
	const void *contents;
	uint64_t start, length;
	uint64_t offset; /* of `start` in the file */
	uint64_t contents_size;
	uint64_t pid; /* for code without a file: /tmp/perf-PID.map names it, and is read once */
};

/* A thread at one moment.
 *
 * Registers have the numbers of the kernel's <asm/perf_regs.h> for that CPU, which are not DWARF's:
 *
 *	x86_64		0-8: ax bx cx dx si di bp sp ip; 16-23: r8 to r15
 *	i386		0-8: ax bx cx dx si di bp sp ip
 *	aarch64		0-30: x0 to x30; 31: sp; 32: pc
 *	arm		0-15: r0 to r15
 *	riscv64		0: pc; 1-31: x1 to x31
 *	ppc64le		0-31: r0 to r31; 32: nip; 36: link
 *	s390x		0-15: r0 to r15; 16-31: f0 to f15; 33: pc
 *
 * The program counter and the stack pointer are required. With the frame pointer, and the link register
 * where there is one, they serve nearly all code. Numbers that are not listed are ignored. */
struct hotline_snapshot {
	size_t size;
	const uint64_t *registers; /* register N is registers[N], which is read only if the mask has bit N */
	const void *stack;	   /* from the stack pointer upward, in that CPU's byte order */
	size_t stack_size;
	uint64_t register_mask;
};

/* `cpu` is one of the names above, or uname's spelling of it. It is the program's CPU, not the kernel's: a
 * 32-bit program on x86_64 needs "i386". */
HOTLINE_API struct hotline_error *hotline_unwinder_open(const char *cpu,
							const struct hotline_options *options,
							struct hotline_unwinder **unwinder) HOTLINE_MUST_USE;

/* Adds a mapping over whatever lay there, as mmap does. */
HOTLINE_API struct hotline_error *
hotline_unwinder_map(struct hotline_unwinder *unwinder,
		     const struct hotline_mapping *mapping) HOTLINE_MUST_USE;

/* Forgets whatever lies in a range, as munmap does. Frames that were given stay valid. */
HOTLINE_API struct hotline_error *hotline_unwinder_unmap(struct hotline_unwinder *unwinder, uint64_t start,
							 uint64_t length) HOTLINE_MUST_USE;

/* Gives the stack, which lasts until the next call of this function. One that cannot be followed to its
 * end is not an error: `end` says why it stops. */
HOTLINE_API struct hotline_error *hotline_unwind(struct hotline_unwinder *unwinder,
						 const struct hotline_snapshot *snapshot,
						 const struct hotline_stack **stack) HOTLINE_MUST_USE;

/* `unwinder` may be NULL. */
HOTLINE_API void hotline_unwinder_close(struct hotline_unwinder *unwinder);

/* ---- Sampling a command ---- */

struct hotline_command {
	size_t size;
	const char *const *argv; /* ends with NULL; argv[0] is looked for on PATH */
	/* By default "perf.data". A file that is there is renamed to OUTPUT.old. "-" is standard output,
	 * and then the command's own output goes to standard error. */
	const char *output;
	size_t frequency; /* samples a second; by default 999 */
};

struct hotline_outcome {
	int exit_status; /* the command's, if `signal` is 0 */
	int signal;	 /* that killed the command, or that stopped the recording; or 0 */
	uint64_t samples, lost_samples;
};

/* Runs a command to its end and writes a recording of it, its threads and its children, with whole stacks.
 * The binaries that were sampled are copied to the store. Of the options, only `store` and `warn` count.
 * A command that fails is not an error, but one that cannot be started is. Free the outcome with
 * hotline_outcome_free().
 *
 * The command inherits what it would from fork() and exec(). The work is done in a forked process, so the
 * caller's signal handlers, signal mask, limits and other children are left alone, and several threads may
 * record at once. As with system(), the caller gets a SIGCHLD; it may ignore that, or reap the process
 * itself. Signals that the caller handles do not end the call. A SIGINT, SIGTERM or SIGHUP that reaches the
 * forked process, as a terminal's does, ends the command and completes the recording. */
HOTLINE_API struct hotline_error *hotline_record(const struct hotline_command *command,
						 const struct hotline_options *options,
						 struct hotline_outcome **outcome) HOTLINE_MUST_USE;

/* `outcome` may be NULL. */
HOTLINE_API void hotline_outcome_free(struct hotline_outcome *outcome);

#ifdef __cplusplus
}
#endif

#endif
