/* Counts the distinct visitors in a made-up access log, more slowly than it should. */
#include <stdio.h>
#include <stdlib.h>

#ifndef BUCKETS
#define BUCKETS 1024
#endif

struct visitor {
	unsigned address;
	struct visitor *next;
};

static struct visitor *table[BUCKETS];
static int visitors;

static struct visitor *find(struct visitor *visitor, unsigned address)
{
	while (visitor && visitor->address != address)
		visitor = visitor->next;
	return visitor;
}

__attribute__((noinline)) void count_visit(unsigned address)
{
	struct visitor **bucket = &table[address % BUCKETS];
	if (find(*bucket, address))
		return;
	struct visitor *first_time = malloc(sizeof *first_time);
	if (!first_time)
		abort();
	*first_time = (struct visitor){ address, *bucket };
	*bucket = first_time;
	visitors++;
}

__attribute__((noinline)) unsigned parse_address(const char *line)
{
	unsigned a, b, c, d;
	return sscanf(line, "%u.%u.%u.%u", &a, &b, &c, &d) == 4 ? a << 24 | b << 16 | c << 8 | d : 0;
}

int main(int argc, char **argv)
{
	int requests = argc > 1 ? atoi(argv[1]) : 100000;
	for (int i = 0; i < requests; i++) {
		char line[64];
		snprintf(line, sizeof line, "10.%d.%d.1 GET /", i % 49, i % 200);
		count_visit(parse_address(line));
	}
	printf("%d visitors\n", visitors);
	return 0;
}
