/* Stands in for libFuzzer with any compiler: gives the target each file on the command line. */
#include <stdio.h>

#include "base/file.h"
#include "harness.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		HL_AUTO_OUT struct hl_out contents = { 0 };
		FUZZ_CHECK(fuzz_succeeds(hl_read_file(argv[i], &contents)));
		/* A block of just the input's size lets the sanitizer see a read past its end. */
		HL_AUTO_FREE uint8_t *input = malloc(contents.size);
		FUZZ_CHECK(input);
		memcpy(input, contents.data, contents.size);
		LLVMFuzzerTestOneInput(input, contents.size);
		fprintf(stderr, "Executed %s\n", argv[i]);
	}
	return 0;
}
