/* Other tools' profiles: folded stacks, the text of `perf script` and pprof, plain or gzipped. */
#include "harness.h"

static const char *const commands[] = {
	"report --stdio -i ./input",
	"report --json --sort comm,pid,cpu,dso,srcline -i ./input",
	"export --format folded --root thread ./input",
	"export --format pprof ./input",
	"export --format firefox ./input",
	"export --format callgrind ./input",
	"export --format svg ./input",
};

void fuzz_one(struct hl_bytes input)
{
	fuzz_file("input", input);
	for (size_t i = 0; i < HL_COUNT_OF(commands); i++) {
		if (fuzz_chooses(input, i, HL_COUNT_OF(commands)))
			fuzz_command(commands[i]);
	}
}
