#include "view/script/memory.h"

#include "perfdata/abi.h"

/* The kernel's union perf_mem_data_src, by shifts, so that it reads the same on any host. */
static unsigned part(uint64_t source, unsigned shift, unsigned bits)
{
	return (unsigned)(source >> shift) & ((1u << bits) - 1);
}

/* Writes the name of each set bit, joined by `joint`. `*count` is how many have been written. */
static void write_bits(struct hl_out *out, unsigned bits, const char *const *names, const char *joint,
		       unsigned *count)
{
	for (; *names; names++, bits >>= 1) {
		if (!(bits & 1) || !**names)
			continue;
		hl_out_str(out, (*count)++ ? joint : "");
		hl_out_str(out, *names);
	}
}

static void write_outcome(struct hl_out *out, unsigned count, bool hit, bool miss)
{
	hl_out_printf(out, "%s%s%s", count ? "" : "N/A", hit ? " hit" : "", miss ? " miss" : "");
}

static const char *operation_name(unsigned operation)
{
	static const char *const names[] = { "N/A", "LOAD", "STORE", "PFETCH", "EXEC" };
	return operation ? names[__builtin_ctz(operation)] : "No";
}

static void write_level(struct hl_out *out, uint64_t source)
{
	static const char *const by_bit[] = { "N/A",
					      "",
					      "",
					      "L1",
					      "LFB/MAB",
					      "L2",
					      "L3",
					      "Local RAM",
					      "Remote RAM (1 hop)",
					      "Remote RAM (2 hops)",
					      "Remote Cache (1 hop)",
					      "Remote Cache (2 hops)",
					      "I/O",
					      "Uncached",
					      NULL };
	static const char *const by_number[16] = { [9] = "CXL", "I/O",	"Any cache", "LFB/MAB",
						   "RAM",	"PMEM", "N/A" };
	static const char *const distances[8] = {
		[1] = "core, same node ", "node, same socket ", "socket, same board ", "board "
	};
	unsigned bits = part(source, PERF_MEM_LVL_SHIFT, 14);
	unsigned number = part(source, PERF_MEM_LVLNUM_SHIFT, 4);
	const char *distance = distances[part(source, PERF_MEM_HOPS_SHIFT, 3)];

	unsigned count = 0;
	hl_out_str(out, part(source, PERF_MEM_REMOTE_SHIFT, 1) ? "Remote " : "");
	if (distance)
		hl_out_str(out, distance);
	else
		write_bits(out, bits, by_bit, " or ", &count);
	if (number) {
		hl_out_str(out, count++ ? " or " : "");
		if (by_number[number])
			hl_out_str(out, by_number[number]);
		else
			hl_out_printf(out, "L%u", number);
	}
	write_outcome(out, count, bits & PERF_MEM_LVL_HIT, bits & PERF_MEM_LVL_MISS);
}

static void write_snoop(struct hl_out *out, uint64_t source)
{
	static const char *const names[] = { "N/A", "None", "Hit", "Miss", "HitM", "Fwd", "Peer", NULL };
	unsigned count = 0;
	write_bits(out, part(source, PERF_MEM_SNOOP_SHIFT, 5) | part(source, PERF_MEM_SNOOPX_SHIFT, 2) << 5,
		   names, " or ", &count);
	write_outcome(out, count, false, false);
}

static void write_tlb(struct hl_out *out, uint64_t source)
{
	static const char *const names[] = { "N/A", "", "", "L1", "L2", "Walker", "Fault", NULL };
	unsigned bits = part(source, PERF_MEM_TLB_SHIFT, 7);
	unsigned count = 0;
	write_bits(out, bits, names, " or ", &count);
	write_outcome(out, count, bits & PERF_MEM_TLB_HIT, bits & PERF_MEM_TLB_MISS);
}

static void write_lock_and_block(struct hl_out *out, uint64_t source)
{
	static const char *const reasons[] = { "", " Data", " Addr", NULL };
	unsigned lock = part(source, PERF_MEM_LOCK_SHIFT, 2);
	unsigned block = part(source, PERF_MEM_BLK_SHIFT, 3);
	unsigned count = 0;
	hl_out_printf(out, "|LCK %s|BLK ", lock & PERF_MEM_LOCK_NA ? "N/A" : lock ? "Yes" : "No");
	write_bits(out, block & PERF_MEM_BLK_NA ? 0 : block, reasons, "", &count);
	hl_out_str(out, count ? "" : " N/A");
}

static void describe(struct hl_out *out, uint64_t source)
{
	hl_out_hex(out, source, 16);
	hl_out_printf(out, " |OP %s|LVL ", operation_name(part(source, PERF_MEM_OP_SHIFT, 5)));
	write_level(out, source);
	hl_out_str(out, "|SNP ");
	write_snoop(out, source);
	hl_out_str(out, "|TLB ");
	write_tlb(out, source);
	write_lock_and_block(out, source);
}

void hl_script_write_data_source(struct hl_out *out, uint64_t source, int *widest)
{
	HL_AUTO_OUT struct hl_out text = { 0 };
	describe(&text, source);
	*widest = HL_MAX(*widest, (int)text.size);
	hl_out_bytes(out, text.data, text.size);
	hl_out_repeat(out, ' ', *widest - (long)text.size);
}

void hl_script_write_page_size(struct hl_out *out, uint64_t size)
{
	const char *unit = "BKMG";
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	if (size)
		hl_out_printf(out, " %u%c", (unsigned)size, *unit);
	else
		hl_out_str(out, " N/A");
}
