/* Recordings, as a file, a pipe and a folder: through the stream to the tables, the text views and the
 * writer. */
#include <fcntl.h>

#include "base/file.h"
#include "harness.h"

/* No file of this machine gives names. */
#define ALONE " --symfs ./ --kallsyms /dev/null"

static const char *const commands[] = {
	"report --stdio --header -I -i ./input" ALONE,
	"report --stdio --no-children --stitch-lbr --sort pid,cpu,cgroup,trace,srcline -i -" ALONE,
	"report --json --group -i ./folder" ALONE,
	"report --stdio --branch-history -i ./input" ALONE,
	"report -D -i ./input" ALONE,
	"script --show-mmap-events --show-task-events --show-switch-events --show-lost-events -i -" ALONE,
	"script -F +misc,+srcline,+symoff --no-merge-callchains --deltatime -i ./input" ALONE,
	"script -F +brstack,+brstacksym,+brstackoff -i ./input" ALONE,
	"script -F +addr,+data_src,+weight -i ./input" ALONE,
	"script -F +uregs,+tod -i ./input" ALONE,
	"export --format firefox ./input" ALONE,
	"explain -i ./input" ALONE,
	"evlist -v --trace-fields -i ./input",
	"inject --unwind --sample-buildids -i ./input -o ./output" ALONE,
	"inject --build-ids -i - -o -" ALONE,
};

/* What the pipe has no room for is left out. */
static void put_on_standard_input(struct hl_bytes input)
{
	int ends[2];
	FUZZ_CHECK(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
	FUZZ_CHECK(write(ends[1], input.data, input.size) >= 0);
	close(ends[0]);
	close(ends[1]);
}

static void prepare(const char *command, struct hl_bytes input)
{
	if (strstr(command, "-i -"))
		put_on_standard_input(input);
	if (strstr(command, "./folder")) {
		size_t half = input.size / 2 & -sizeof(uint64_t);
		fuzz_file("folder/data", input);
		fuzz_file("folder/data.0", (struct hl_bytes){ input.data + half, input.size - half });
	}
}

void fuzz_one(struct hl_bytes input)
{
	fuzz_file("input", input);
	for (size_t i = 0; i < HL_COUNT_OF(commands); i++) {
		if (fuzz_chooses(input, i, HL_COUNT_OF(commands))) {
			prepare(commands[i], input);
			fuzz_command(commands[i]);
		}
	}
}
