#include "record/cpus.h"

#include <ctype.h>

#include "base/file.h"
#include "base/text.h"

enum { MAX_CPUS = 8192 }; /* the most that Linux can be built for */

static bool parse_cpu(const char **text, unsigned long *cpu)
{
	char *end;
	bool is_number = isdigit((unsigned char)**text);
	*cpu = strtoul(*text, &end, 10);
	*text = end;
	return is_number && *cpu < MAX_CPUS;
}

struct hl_error *hl_cpus_parse(const char *text, struct hl_cpus *out)
{
	bool is_listed[MAX_CPUS] = { 0 };
	const char *at = text;
	do {
		unsigned long first;
		bool is_valid = parse_cpu(&at, &first);
		unsigned long last = first;
		if (is_valid && *at == '-') {
			at++;
			is_valid = parse_cpu(&at, &last) && last >= first;
		}
		if (!is_valid || (*at && *at != ','))
			return hl_error_new(HL_USAGE, "'%s' is not a list of CPUs, such as 0-3,8", text);
		memset(is_listed + first, true, last - first + 1);
	} while (*at++);

	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		HL_TRY_ALLOC(!is_listed[cpu] || hl_vec_push(&out->numbers, cpu));
	return NULL;
}

bool hl_cpus_contain(const struct hl_cpus *cpus, int cpu)
{
	hl_vec_foreach (number, &cpus->numbers) {
		if (*number == cpu)
			return true;
	}
	return false;
}

struct hl_error *hl_cpus_online(struct hl_cpus *out)
{
	HL_AUTO_FREE char *text = NULL;
	HL_OWNED(hl_error) *no_sysfs = hl_read_text_file("/sys/devices/system/cpu/online", &text);
	if (no_sysfs)
		HL_TRY_ALLOC(text = hl_format("0-%ld", sysconf(_SC_NPROCESSORS_ONLN) - 1));
	return hl_cpus_parse(text, out);
}
