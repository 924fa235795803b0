/* Checks that print only when they fail, so that any other output is the library's. */
#pragma once

#define _GNU_SOURCE
#include <dirent.h>
#include <hotline/hotline.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHECK_FAILED = 9 };

#define CHECK(condition) check(condition, __LINE__, #condition)
#define SUCCEEDS(call) succeeds(call, __LINE__)

static inline void check(bool holds, int line, const char *text)
{
	if (holds)
		return;
	fprintf(stderr, "line %d: %s\n", line, text);
	_Exit(CHECK_FAILED);
}

static inline void succeeds(struct hotline_error *error, int line)
{
	check(!error, line, error ? hotline_error_message(error) : "");
}

static inline int count_entries(const char *path)
{
	DIR *folder = opendir(path);
	int count = 0;
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}
