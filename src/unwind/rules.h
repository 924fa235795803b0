/* What to do at an instruction to reach its caller, found once and then cached.
 *
 * Nearly every frame is "the frame address is sp or fp plus a constant, and the return address and fp are
 * saved at fixed distances from it". That fits a few bytes and takes two loads. The rest keep their row. */
#pragma once

#include "arch/arch.h"
#include "binary/cfi/row.h"
#include "binary/image.h"
#include "perfdata/stack_end.h"
#include "unwind/unwind.h"

enum hl_rule_kind {
	HL_RULE_COMPACT,
	HL_RULE_ROW,
	HL_RULE_STOP,	       /* the walk ends here, for the reason in `end` */
	HL_RULE_SIGRETURN,     /* as the CPU's table says */
	HL_RULE_FRAME_POINTER, /* there are no tables */
	HL_RULE_FRAMELESS,     /* nor has the function set a frame pointer */
};

struct hl_rule {
	uint64_t others_saved; /* the columns that a compact rule does not restore */
	int32_t cfa_offset;
	int16_t return_offset; /* 0: it is still in the link register */
	int16_t fp_offset;     /* 0: it is unchanged */
	uint8_t kind, base_column, end, sigreturn_index;
	bool has_row, is_signal_frame;
};

/* An instruction in an image. A return address is looked up one byte earlier, in the call. */
struct hl_rule_site {
	struct hl_image *image;
	struct hl_file_off offset;
	bool is_exact;
};

struct hl_cached_rule {
	struct hl_image *image;
	uint64_t key;
	struct hl_rule rule;
};

struct hl_cached_row {
	struct hl_image *image;
	uint64_t key;
	struct hl_cfi_row row;
};

enum { HL_CACHED_RULES = 1 << 15, HL_CACHED_ROWS = 1 << 8 };

/* Zero-initialised is empty. A newcomer takes the place of an older entry, so memory stays flat. */
struct hl_rules {
	struct hl_cached_rule rules[HL_CACHED_RULES];
	struct hl_cached_row rows[HL_CACHED_ROWS];
	const struct hl_image *latest_image; /* that a rule was made for */
	bool latest_is_go;
};

/* What these return lasts until the next call. */
const struct hl_rule *hl_rules_find(struct hl_rules *rules, const struct hl_arch *arch,
				    struct hl_rule_site site);
/* NULL if no table covers the site. */
const struct hl_cfi_row *hl_rules_row(struct hl_rules *rules, struct hl_rule_site site);

/* The rule at a function's first instruction, or after it has pushed `pushed` bytes. */
struct hl_rule hl_rule_at_entry(const struct hl_arch *arch, int32_t pushed);

static inline struct hl_rule hl_rule_to_stop(enum hl_stack_end end)
{
	return (struct hl_rule){ .kind = HL_RULE_STOP, .end = (uint8_t)end };
}
