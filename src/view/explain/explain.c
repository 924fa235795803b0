#include "view/explain/explain.h"

#include <inttypes.h>

#include "base/text.h"
#include "binary/dwarf/dwarf.h"
#include "binary/status.h"
#include "view/explain/cures.h"

#define DETAIL "         %-12s"

/* Lost samples are a share of those that there would have been. */
static double percent_of(const struct hl_explanation *explanation, const struct hl_finding *finding,
			 uint64_t samples)
{
	uint64_t whole = explanation->trust->samples + (finding->kind == HL_FINDING_LOST ? samples : 0);
	return whole ? 100 * (double)samples / (double)whole : 0;
}

static void print_title(const struct hl_finding *finding, struct hl_out *out)
{
	static const char *const titles[] = {
		[HL_FINDING_LOST] = "samples were lost",
		[HL_FINDING_NO_NAMES] = "no names",
		[HL_FINDING_UNMAPPED] = "addresses in no known mapping",
		[HL_FINDING_CUT] = "stacks are cut",
		[HL_FINDING_INTERPRETED] = "Python's own functions do not show",
		[HL_FINDING_AMBIGUOUS] = "ambiguous names",
		[HL_FINDING_UNVERIFIED] = "unverified names",
		[HL_FINDING_RECONSTRUCTED] = "stacks are reconstructed",
		[HL_FINDING_UNCHECKED] = "stacks are unchecked",
		[HL_FINDING_NO_STACKS] = "no stacks",
		[HL_FINDING_NO_LINES] = "no source lines",
		[HL_FINDING_PARTIAL_DWARF] = "incomplete lines and inlined frames",
	};
	hl_out_str(out, titles[finding->kind]);
	if (finding->image) {
		hl_out_str(out, " in ");
		hl_out_text(out, hl_image_info(finding->image)->path);
	}
}

static void print_why_unnamed(struct hl_image *image, struct hl_out *out)
{
	const struct hl_image_status *status = hl_image_status(image);
	if (status->problem == HL_PROBLEM_MISSING && hl_image_info(image)->kind == HL_IMAGE_ANONYMOUS)
		hl_out_str(out, "the program generated this code and gave no names for it");
	else if (status->problem)
		hl_out_printf(out, "it %s", hl_image_problem_describe(status->problem));
	else
		hl_out_str(out, status->is_stripped ? "it is stripped, and no debug file was found"
						    : "none of its symbols covers these addresses");
}

static void print_why(const struct hl_finding *finding, struct hl_out *out)
{
	static const char *const reasons[] = {
		[HL_FINDING_UNMAPPED] = "the recording does not say what was mapped there",
		[HL_FINDING_INTERPRETED] = "the stacks hold only the interpreter's frames",
		[HL_FINDING_AMBIGUOUS] =
			"other code had the same address at another time, and the later is shown",
		[HL_FINDING_UNVERIFIED] = "nothing in the recording shows that this is the file that ran",
		[HL_FINDING_RECONSTRUCTED] = "their outer frames were read from the thread a moment later",
		[HL_FINDING_UNCHECKED] = "a walk of frame pointers can skip callers or stop early, unnoticed",
		[HL_FINDING_NO_STACKS] = "the recording has only the sampled addresses",
		[HL_FINDING_NO_LINES] = "no debug information was found",
	};
	if (finding->kind == HL_FINDING_LOST)
		hl_out_printf(out, "the recorder fell behind, and the kernel dropped %" PRIu64,
			      finding->samples);
	else if (finding->kind == HL_FINDING_NO_NAMES)
		print_why_unnamed(finding->image, out);
	else if (finding->kind == HL_FINDING_CUT)
		hl_out_str(out, hl_stack_end_describe(finding->stack_end));
	else if (finding->kind == HL_FINDING_PARTIAL_DWARF)
		hl_out_text(out, hl_dwarf_problem(hl_image_dwarf(finding->image))->message);
	else
		hl_out_str(out, reasons[finding->kind]);
}

static void print_attempts(struct hl_image *image, bool for_debug_file, const char *label, struct hl_out *out)
{
	const struct hl_image_status *status = hl_image_status(image);
	hl_vec_foreach (attempt, &status->attempts) {
		if (attempt->is_for_debug_file != for_debug_file)
			continue;
		hl_out_printf(out, DETAIL, label);
		hl_out_text(out, attempt->place);
		hl_out_str(out, " (");
		hl_out_text(out, attempt->outcome);
		hl_out_str(out, ")\n");
		label = "";
	}
}

static void print_search(const struct hl_finding *finding, struct hl_out *out)
{
	const struct hl_image_info *info = hl_image_info(finding->image);
	if (info->build_id.size)
		hl_out_printf(out, DETAIL "%s\n", "build ID:", hl_build_id_format(&info->build_id).text);
	print_attempts(finding->image, false, "looked in:", out);
	if (finding->kind != HL_FINDING_UNVERIFIED && finding->kind != HL_FINDING_AMBIGUOUS)
		print_attempts(finding->image, true, "debug file:", out);
}

static void print_finding(const struct hl_explanation *explanation, const struct hl_finding *finding,
			  struct hl_out *out)
{
	hl_out_printf(out, "\n%6.2f%%  ", percent_of(explanation, finding, finding->samples));
	print_title(finding, out);
	if (finding->as_caller)
		hl_out_printf(out, " (and for callers in %.2f%%)",
			      percent_of(explanation, finding, finding->as_caller));
	hl_out_printf(out, "\n" DETAIL, "why:");
	print_why(finding, out);
	hl_out_char(out, '\n');
	if (finding->image)
		print_search(finding, out);
	hl_out_printf(out, DETAIL, "cure:");
	hl_print_cure(explanation, finding, out);
	hl_out_char(out, '\n');
}

void hl_explanation_print(const struct hl_explanation *explanation, struct hl_out *out)
{
	if (!explanation->trust->samples && !explanation->trust->lost) {
		hl_out_str(out, "There are no samples. Record for longer, or at a higher rate with `-F`.\n");
		return;
	}
	hl_out_printf(out, "%" PRIu64 " samples: ", explanation->trust->samples);
	hl_trust_describe(explanation->trust, out);
	hl_out_char(out, '\n');

	size_t hidden = 0;
	hl_vec_foreach (finding, &explanation->findings->all) {
		if (percent_of(explanation, finding, finding->samples + finding->as_caller) <
		    explanation->percent_limit)
			hidden++;
		else
			print_finding(explanation, finding, out);
	}
	if (hidden)
		hl_out_printf(out, "\n%zu more, each under %g%% of samples.\n", hidden,
			      explanation->percent_limit);
	else if (!explanation->findings->all.count)
		hl_out_str(out, "\nNothing limits this profile.\n");
}
