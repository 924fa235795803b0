#include "probe/describe.h"

#include "base/text.h"
#include "probe/dies.h"
#include "probe/hint.h"
#include "probe/site.h"

/* "PATH:OFFSET(SEMAPHORE)" in a program, and "[MODULE:]SYMBOL[+OFFSET]" in the kernel. */
struct address {
	const char *owner; /* "" for the kernel itself */
	const char *symbol;
	uint64_t offset;
};

void hl_probe_describer_deinit(struct hl_probe_describer *describer)
{
	hl_probe_target_destroy(describer->target);
	free(describer->target_key);
}

static bool parse_address(char *text, bool is_kernel, struct address *out)
{
	char *colon = strrchr(text, ':'), *rest = colon ? colon + 1 : text;
	if (colon)
		*colon = '\0';
	*out = (struct address){ .owner = colon ? text : "" };
	if (is_kernel)
		out->symbol = strsep(&rest, "+");
	return !rest || hl_parse_unsigned(strsep(&rest, "("), is_kernel ? 10 : 16, &out->offset);
}

/* A target that cannot be opened is left NULL: its probes are still listed. */
static struct hl_error *open_target(struct hl_probe_describer *describer, const struct address *address)
{
	if (describer->target_key && hl_equal(describer->target_key, address->owner))
		return NULL;
	hl_probe_describer_deinit(describer);
	describer->target = NULL;
	HL_TRY_ALLOC(describer->target_key = strdup(address->owner));
	struct hl_probe_target_spec spec = { .images = describer->images };
	if (*address->owner)
		*(address->symbol ? &spec.module : &spec.binary) = describer->target_key;
	if (!hl_starts_with(address->owner, "/proc/self/"))
		hl_error_destroy(hl_probe_target_create(&spec, &describer->target));
	return NULL;
}

static bool take_start(void *context, const struct hl_symbol *symbol)
{
	*(struct hl_symbol *)context = *symbol;
	return false;
}

static bool find_site(struct hl_probe_target *target, const struct address *address, struct hl_site *site)
{
	struct hl_symbol anchor = { 0 };
	if (address->symbol)
		hl_image_each_symbol_named(target->image, address->symbol, take_start, &anchor);
	*site = (struct hl_site){ .offset = { anchor.start.v + address->offset } };
	return (!address->symbol || anchor.name) &&
	       (!target->elf || hl_image_vaddr(target->image, site->offset, &site->vaddr));
}

static struct hl_error *write_place(struct hl_probe_target *target, struct hl_site *site, bool is_return,
				    struct hl_out *out)
{
	HL_TRY(hl_site_find_scopes(target, site));
	struct hl_source_frames frames = hl_image_source_frames(target->image, site->offset);
	Dwarf_Die *subprogram = hl_site_subprogram(site), *function = hl_site_function(site);
	Dwarf_Addr entry;
	if (!subprogram || !frames.count || !frames.items->file) {
		const char *label = hl_site_label(target, site);
		HL_TRY_ALLOC(label);
		size_t length = strlen(label) - (hl_ends_with(label, "+0") ? strlen("+0") : 0);
		hl_out_printf(out, "%.*s%s", (int)length, label, is_return ? "%return" : "");
		return NULL;
	}
	const struct hl_source_frame *frame = frames.items;
	if (hl_die_entry(subprogram, &entry) && entry == site->vaddr.v) {
		function = subprogram;
		frame += frames.count - 1;
	}
	const char *name = hl_die_full_name(&target->arena, function);
	HL_TRY_ALLOC(name);
	hl_out_printf(out, "%s%s", name, is_return ? "%return" : "");
	if (hl_die_entry(function, &entry) && entry != site->vaddr.v && frame->line > hl_die_line(function))
		hl_out_printf(out, ":%u", frame->line - hl_die_line(function));
	hl_out_printf(out, "@%s", frame->file ?: frames.items->file);
	return NULL;
}

static struct hl_error *write_field_names(const char *arguments, struct hl_out *out)
{
	HL_AUTO_FREE char *copy = strdup(arguments);
	HL_TRY_ALLOC(copy);
	if (*copy)
		hl_out_str(out, " with");
	for (char *rest = *copy ? copy : NULL, *argument; (argument = strsep(&rest, " "));) {
		const char *name = strsep(&argument, "=");
		hl_out_printf(out, " %.*s", (int)hl_field_hint(name).name_length, name);
	}
	return NULL;
}

struct hl_error *hl_probe_describe(struct hl_probe_describer *describer, const struct hl_defined_probe *probe,
				   struct hl_out *out)
{
	HL_AUTO_FREE char *place = strdup(probe->place);
	HL_TRY_ALLOC(place);
	struct address address;
	struct hl_site site;
	bool is_understood = parse_address(place, probe->is_kernel, &address);
	if (is_understood)
		HL_TRY(open_target(describer, &address));
	if (is_understood && describer->target && find_site(describer->target, &address, &site)) {
		HL_TRY(write_place(describer->target, &site, probe->is_return, out));
		if (*address.owner)
			hl_out_printf(out, " in %s", address.owner);
	} else {
		hl_out_printf(out, "%s%s", probe->place, probe->is_return ? "%return" : "");
	}
	return write_field_names(probe->arguments, out);
}
