#include "unit.h"

#include <string.h>

void check_ok(struct hl_error *error, const char *file, int line)
{
	if (!error)
		return;
	print_error("unexpected error: %s\n", error->message);
	_fail(file, line);
}

void check_fails(struct hl_error *error, enum hl_code code, const char *words, const char *file, int line)
{
	if (!error || error->code != code || !strstr(error->message, words)) {
		print_error("expected an error about '%s', got: %s\n", words,
			    error ? error->message : "none");
		_fail(file, line);
	}
	hl_error_destroy(error);
}

uint64_t next_random(uint64_t *seed)
{
	uint64_t value = *seed += 0x9e3779b97f4a7c15u;
	value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9u;
	value = (value ^ (value >> 27)) * 0x94d049bb133111ebu;
	return value ^ (value >> 31);
}
