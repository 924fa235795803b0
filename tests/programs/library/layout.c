/* The released layouts and values, on a 64-bit CPU. Programs have these compiled in, so none may change. */
#include "check.h"

#define AT(type, field, place) CHECK(offsetof(struct hotline_##type, field) == (place))
/* A caller's struct may grow only from a field's end: padding would hold bytes that nobody set. */
#define ENDS_WITH(type, field)                 \
	CHECK(sizeof(struct hotline_##type) == \
	      offsetof(struct hotline_##type, field) + sizeof(((struct hotline_##type *)0)->field))

static void check_filled_structs(void)
{
	AT(options, flags, 8), AT(options, store, 16), AT(options, symfs, 24), AT(options, kallsyms, 32);
	AT(options, vmlinux, 40), AT(options, warn, 48), AT(options, warn_context, 56);
	AT(location, path, 8), AT(location, build_id, 16), AT(location, flags, 24), AT(location, offset, 32);
	AT(mapping, path, 8), AT(mapping, build_id, 16), AT(mapping, contents, 24), AT(mapping, start, 32);
	AT(mapping, length, 40), AT(mapping, offset, 48), AT(mapping, contents_size, 56),
		AT(mapping, pid, 64);
	AT(snapshot, registers, 8), AT(snapshot, stack, 16), AT(snapshot, stack_size, 24);
	AT(snapshot, register_mask, 32);
	AT(command, argv, 8), AT(command, output, 16), AT(command, frequency, 24);
	ENDS_WITH(options, warn_context), ENDS_WITH(location, offset), ENDS_WITH(mapping, pid);
	ENDS_WITH(snapshot, register_mask), ENDS_WITH(command, frequency);
}

static void check_given_structs(void)
{
	AT(frame, build_id, 8), AT(frame, offset, 16), AT(frame, is_return, 24), AT(frame, is_kernel, 25);
	AT(place, file, 8), AT(place, line, 16), AT(place, inlined_at, 24);
	AT(stack, depth, 8), AT(stack, end, 16);
	AT(sample, comm, 8), AT(sample, stack, 16), AT(sample, time, 24), AT(sample, period, 32);
	AT(sample, pid, 40), AT(sample, tid, 44), AT(sample, cpu, 48);
	AT(summary, hostname, 8), AT(summary, os_release, 16), AT(summary, lost_samples, 24);
	AT(outcome, signal, 4), AT(outcome, samples, 8), AT(outcome, lost_samples, 16);
}

int main(void)
{
	check_filled_structs();
	check_given_structs();
	const int codes[] = { HOTLINE_ERROR_NO_MEMORY,	 HOTLINE_ERROR_SYSTEM,	  HOTLINE_ERROR_CORRUPT,
			      HOTLINE_ERROR_UNSUPPORTED, HOTLINE_ERROR_NOT_FOUND, HOTLINE_ERROR_LIMIT,
			      HOTLINE_ERROR_ARGUMENT };
	for (int i = 0; i < 7; i++)
		CHECK(codes[i] == i + 1);
	CHECK(HOTLINE_OFFLINE == 1 && HOTLINE_RETURN_ADDRESS == 1 && HOTLINE_UNKNOWN == 0xffffffff);
	return 0;
}
