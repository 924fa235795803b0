#include "view/html/sources.h"

#include "annotate/sources.h"
#include "view/json_stream.h"

enum { MOST_EXCERPTS = 300, CONTEXT_LINES = 4 };

/* Of a measure's whole, with what the function calls. */
#define SMALLEST_SHARE 0.002

/* One function's sampled lines in one file. */
struct excerpt {
	uint32_t label;
	const char *path;
	double share;
	HL_VEC(uint32_t) lines;
};

struct excerpts {
	struct hl_subset keys;
	HL_VEC(struct excerpt) list;
};

static void excerpts_deinit(struct excerpts *excerpts)
{
	hl_subset_deinit(&excerpts->keys);
	hl_vec_foreach (excerpt, &excerpts->list)
		hl_vec_deinit(&excerpt->lines);
	hl_vec_deinit(&excerpts->list);
}

/* For each site, its share of the stacks. Recursion counts twice, which does no harm to a ranking. */
static struct hl_error *weigh_sites(const struct hl_export *export, double *shares)
{
	for (uint32_t measure = 0; measure < export->measures.count; measure++) {
		HL_AUTO_FREE uint64_t *totals = hl_export_node_periods(export, measure, true);
		HL_TRY_ALLOC(totals);
		for (size_t node = 0; totals[HL_ROOT] && node < export->tree.nodes.count; node++)
			shares[export->tree.nodes.items[node].site] +=
				(double)totals[node] / (double)totals[HL_ROOT];
	}
	return NULL;
}

static int compare_shares(const void *left, const void *right)
{
	const struct excerpt *a = left;
	const struct excerpt *b = right;
	return a->share != b->share ? HL_COMPARE(b->share, a->share) : HL_COMPARE(a->label, b->label);
}

static struct hl_error *find_excerpts(const struct hl_export *export, const struct hl_subset *files,
				      struct excerpts *excerpts)
{
	const struct hl_stack_tree *tree = &export->tree;
	HL_AUTO_FREE double *shares = calloc(tree->sites.count, sizeof *shares);
	HL_TRY_ALLOC(shares);
	HL_TRY(weigh_sites(export, shares));
	hl_vec_foreach (site, &tree->sites) {
		if (!site->file || !site->line)
			continue;
		/* Nothing ties another tool's profile to the files on this machine. */
		if (hl_image_info(tree->labels.items[site->label].function->image)->kind == HL_IMAGE_IMPORTED)
			continue;
		uint64_t key = hl_pair_key(site->label, hl_subset_pointer_number(files, site->file));
		HL_TRY_ALLOC(hl_subset_add(&excerpts->keys, key) &&
			     hl_vec_resize(&excerpts->list, excerpts->keys.members.count));
		struct excerpt *excerpt = &excerpts->list.items[hl_subset_number(&excerpts->keys, key)];
		excerpt->label = site->label;
		excerpt->path = site->file;
		excerpt->share += shares[site - tree->sites.items];
		HL_TRY_ALLOC(hl_vec_push(&excerpt->lines, site->line));
	}
	hl_vec_sort(&excerpts->list, compare_shares);
	return NULL;
}

static int compare_lines(const void *left, const void *right)
{
	return HL_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Without the file, the sampled lines still show their costs. */
static void write_lines(struct excerpt *excerpt, const struct hl_source_file *file, struct hl_out *out)
{
	hl_vec_sort(&excerpt->lines, compare_lines);
	uint64_t next = 1;
	size_t written = 0;
	hl_vec_foreach (sampled, &excerpt->lines) {
		uint64_t context = hl_source_line(file, *sampled) ? CONTEXT_LINES : 0;
		uint64_t last = HL_MAX(*sampled, HL_MIN(*sampled + context, file->lines.count));
		for (next = HL_MAX(next + context, *sampled) - context; next <= last; next++) {
			const char *text = hl_source_line(file, (uint32_t)next);
			hl_out_comma(out, written++);
			hl_out_printf(out, "[%u,", (uint32_t)next);
			hl_out_json(out, text ? text : "");
			hl_out_char(out, ']');
		}
	}
}

static struct hl_error *write_excerpt(const struct hl_export *export, const struct hl_subset *files,
				      struct excerpt *excerpt, struct hl_out *out)
{
	const struct hl_source_file *file;
	HL_TRY(hl_source_file_get(export->options.sources,
				  export->tree.labels.items[excerpt->label].function->image, excerpt->path,
				  &file));
	const char *notice = !file->was_found ? "This file was not found."
			     : file->is_newer
				     ? "This file is newer than the program, so its lines may have moved."
				     : "";
	hl_out_printf(out, "{\"label\":%u,\"file\":%u,\"notice\":\"%s\",\"path\":", excerpt->label,
		      hl_subset_pointer_number(files, excerpt->path), notice);
	hl_out_json(out, excerpt->path);
	hl_out_str(out, ",\"lines\":[");
	write_lines(excerpt, file, out);
	hl_out_str(out, "]}");
	return NULL;
}

struct hl_error *hl_write_page_sources(const struct hl_export *export, const struct hl_subset *files,
				       struct hl_out *out)
{
	HL_CLEANUP(excerpts_deinit) struct excerpts excerpts = { 0 };
	if (export->options.sources)
		HL_TRY(find_excerpts(export, files, &excerpts));
	size_t count = 0;
	while (count < HL_MIN(excerpts.list.count, MOST_EXCERPTS) &&
	       excerpts.list.items[count].share >= SMALLEST_SHARE)
		count++;
	HL_JSON_LIST(out, "sources", count,
		     HL_TRY(write_excerpt(export, files, &excerpts.list.items[row], out)));
	return NULL;
}
