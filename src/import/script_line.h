/* The kinds of line in the text of `perf script`. Which fields they have depends on perf's version and
 * options. A parser that succeeds cuts its line into the strings that it returns. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* COMM [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] [REST] */
struct hl_script_head {
	const char *comm, *event; /* `event` may be NULL */
	uint32_t pid, tid, cpu;
	uint64_t time, period;
	uint64_t sample_type; /* the PERF_SAMPLE_ bits of the fields that are there */
	char *rest;	      /* a frame, if there is no chain; or a tracepoint's fields */
};

/* ADDRESS [FUNCTION[+0xOFFSET]] [(BINARY)] */
struct hl_script_frame {
	uint64_t address;
	const char *function, *binary; /* NULL if unknown */
	bool is_inlined;
};

/* What `-F +srcline` adds under a frame: FILE:LINE [(inlined)], or else BINARY[ADDRESS] */
struct hl_script_source {
	const char *file; /* NULL if unknown */
	uint32_t line;
	bool is_inlined;
};

bool hl_script_parse_head(char *line, struct hl_script_head *out);
bool hl_script_parse_frame(char *line, struct hl_script_frame *out);
bool hl_script_parse_source(char *line, struct hl_script_source *out);
