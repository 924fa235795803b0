#include "binary/object.h"

#include "base/text.h"
#include "binary/cfi/tables.h"
#include "binary/dwarf/dwarf.h"
#include "binary/elf/bounds.h"
#include "binary/elf/plt.h"
#include "binary/elf/relocatable.h"
#include "binary/elf/symtab.h"
#include "binary/elf/vdso.h"
#include "binary/find/find.h"
#include "binary/go/table.h"

enum part {
	DEBUG_FILE,
	DWARF,
	GO_TABLE,
	UNWIND_TABLES,
	DEBUG_UNWIND_TABLES,
	FUNCTIONS,
	VARIABLES,
	STUBS,
	PART_COUNT,
};

/* How a label's code is searched for the next unwind entry. Few functions are shorter than the step. */
enum { LABEL_PROBE_STEP = 16, MAX_LABEL_PROBED = 64 << 10 };

struct hl_object {
	struct hl_image *image;
	struct hl_elf *elf;
	bool is_loaded[PART_COUNT]; /* or has failed to */

	struct hl_elf *debug_file, *mini_debug_info;
	struct hl_dwarf *dwarf;
	struct hl_go_table *go_table;
	struct hl_unwind_tables *unwind_tables, *debug_unwind_tables;
	struct hl_symbols functions, variables, stubs;
	struct hl_plt_span plt;
	HL_MAP(uint32_t) label_sizes; /* by address */
};

struct hl_error *hl_object_adopt(struct hl_image *image, struct hl_elf *elf)
{
	HL_OWNED(hl_elf) *owned = elf;
	HL_TRY_ALLOC(image->object = calloc(1, sizeof *image->object));
	*image->object = (struct hl_object){ image, HL_TAKE(owned), .plt = hl_plt_span(elf) };
	return NULL;
}

void hl_object_destroy(struct hl_object *object)
{
	if (!object)
		return;
	hl_map_deinit(&object->label_sizes);
	hl_symbols_deinit(&object->stubs);
	hl_symbols_deinit(&object->variables);
	hl_symbols_deinit(&object->functions);
	hl_unwind_tables_destroy(object->debug_unwind_tables);
	hl_unwind_tables_destroy(object->unwind_tables);
	hl_go_table_destroy(object->go_table);
	hl_dwarf_destroy(object->dwarf);
	hl_elf_destroy(object->mini_debug_info);
	hl_elf_destroy(object->debug_file);
	hl_elf_destroy(object->elf);
	free(object);
}

/* Loads a part if this is its first use. False if there is no object. */
static bool need(struct hl_object *object, enum part part);

static struct hl_error *load_debug_file(struct hl_object *object)
{
	if (!hl_elf_has_dwarf(object->elf))
		object->debug_file = hl_find_debug_file(object->image, object->elf);
	return NULL;
}

static struct hl_elf *open_shared_debug_file(void *image, const struct hl_build_id *build_id)
{
	return hl_find_debug_file_by_id(image, build_id);
}

static struct hl_elf *open_split_dwarf(void *image, const char *name)
{
	return hl_find_split_dwarf(image, name);
}

static struct hl_error *load_dwarf(struct hl_object *object)
{
	struct hl_elf *elf = hl_object_debug_file(object) ?: object->elf;
	if (hl_elf_info(elf)->type == ET_REL)
		hl_relocatable_link_dwarf(elf);
	HL_TRY(hl_dwarf_open(elf, &object->dwarf));
	struct hl_dwarf_search search = {
		.binary_path = object->image->spec.path,
		.symfs = object->image->images->options.symfs,
		.open_by_build_id = open_shared_debug_file,
		.open_split = open_split_dwarf,
		.context = object->image,
	};
	if (object->dwarf)
		hl_dwarf_set_search(object->dwarf, &search);
	return NULL;
}

static struct hl_error *load_go_table(struct hl_object *object)
{
	return hl_go_table_open(object->elf, &object->go_table);
}

/* A module's tables would have to be relocated first, and kernel stacks are not ours to unwind. */
static struct hl_error *open_unwind_tables(struct hl_elf *elf, struct hl_unwind_tables **out)
{
	return elf && hl_elf_info(elf)->type != ET_REL ? hl_unwind_tables_from_elf(elf, out) : NULL;
}

static struct hl_error *load_unwind_tables(struct hl_object *object)
{
	return open_unwind_tables(object->elf, &object->unwind_tables);
}

static struct hl_error *load_debug_unwind_tables(struct hl_object *object)
{
	return open_unwind_tables(hl_object_debug_file(object), &object->debug_unwind_tables);
}

/* The table that has every symbol. Empty for a stripped file with no debug file. */
static struct hl_symtab full_table(struct hl_object *object)
{
	struct hl_symtab table = hl_symtab_of_type(object->elf, SHT_SYMTAB);
	if (!table.count && hl_object_debug_file(object))
		table = hl_symtab_of_type(object->debug_file, SHT_SYMTAB);
	return table;
}

static struct hl_error *collect_go_functions(struct hl_object *object)
{
	need(object, GO_TABLE);
	size_t count = object->go_table ? hl_go_function_count(object->go_table) : 0;
	for (size_t i = 0; i < count; i++) {
		struct hl_go_function function;
		if (hl_go_function_at(object->go_table, i, &function))
			HL_TRY_ALLOC(hl_vec_push(&object->functions.all,
						 (struct hl_table_symbol){ function.start.v, function.name,
									   (uint32_t)function.size }));
	}
	return NULL;
}

/* Fedora's binaries carry a small packed ELF file with the functions that .dynsym lacks. */
static struct hl_error *collect_mini_debug_info(struct hl_object *object)
{
	struct hl_elf_section packed;
	if (!hl_elf_section(object->elf, ".gnu_debugdata", &packed))
		return NULL;
	HL_TRY(hl_elf_open_memory(packed.bytes, ".gnu_debugdata", &object->mini_debug_info));
	struct hl_symtab table = hl_symtab_of_type(object->mini_debug_info, SHT_SYMTAB);
	return hl_symtab_collect(&table, HL_FUNCTIONS, &object->functions);
}

static void survive(struct hl_object *object, struct hl_error *error)
{
	hl_warn_error(object->image->images->options.notifier,
		      hl_error_wrap(error, "reading %s", object->image->info.path));
}

static struct hl_error *load_functions(struct hl_object *object)
{
	struct hl_symtab table = full_table(object);
	if (!table.count) {
		survive(object, collect_go_functions(object));
		survive(object, collect_mini_debug_info(object));
		object->image->status.is_stripped = !object->functions.all.count;
		table = hl_symtab_of_type(object->elf, SHT_DYNSYM);
	}
	survive(object, hl_symtab_collect(&table, HL_FUNCTIONS, &object->functions));
	if (object->image->info.kind == HL_IMAGE_VDSO)
		survive(object, hl_vdso_name_bodies(object->elf, &object->functions));
	return hl_symbols_sort(&object->functions);
}

static struct hl_error *load_variables(struct hl_object *object)
{
	struct hl_symtab table = full_table(object);
	if (!table.count)
		table = hl_symtab_of_type(object->elf, SHT_DYNSYM);
	HL_TRY(hl_symtab_collect(&table, HL_VARIABLES, &object->variables));
	return hl_symbols_sort(&object->variables);
}

static struct hl_error *load_stubs(struct hl_object *object)
{
	need(object, FUNCTIONS);
	struct hl_error *error =
		hl_plt_collect(object->elf, &object->functions, &object->image->arena, &object->stubs);
	if (error)
		hl_symbols_deinit(&object->stubs);
	return error;
}

static bool need(struct hl_object *object, enum part part)
{
	static struct hl_error *(*const loaders[PART_COUNT])(struct hl_object *) = {
		[DEBUG_FILE] = load_debug_file,
		[DWARF] = load_dwarf,
		[GO_TABLE] = load_go_table,
		[UNWIND_TABLES] = load_unwind_tables,
		[DEBUG_UNWIND_TABLES] = load_debug_unwind_tables,
		[FUNCTIONS] = load_functions,
		[VARIABLES] = load_variables,
		[STUBS] = load_stubs,
	};
	if (object && !object->is_loaded[part]) {
		object->is_loaded[part] = true;
		survive(object, loaders[part](object));
	}
	return object;
}

struct hl_elf *hl_object_elf(struct hl_object *object)
{
	return object ? object->elf : NULL;
}

struct hl_elf *hl_object_debug_file(struct hl_object *object)
{
	return need(object, DEBUG_FILE) ? object->debug_file : NULL;
}

struct hl_dwarf *hl_object_dwarf(struct hl_object *object)
{
	return need(object, DWARF) ? object->dwarf : NULL;
}

struct hl_unwind_tables *hl_object_unwind_tables(struct hl_object *object)
{
	return need(object, UNWIND_TABLES) ? object->unwind_tables : NULL;
}

struct hl_unwind_tables *hl_object_debug_unwind_tables(struct hl_object *object)
{
	return need(object, DEBUG_UNWIND_TABLES) ? object->debug_unwind_tables : NULL;
}

const struct hl_symbols *hl_object_variables(struct hl_object *object)
{
	return need(object, VARIABLES) ? &object->variables : NULL;
}

/* The code that a signal handler returns to is a static function, so a stripped libc has no name for it. */
#define SIGNAL_FRAME_NAME "[signal frame]"

/* The unwind entry that holds `address`, as a symbol with no name of its own. */
static bool find_unwind_entry(struct hl_object *object, uint64_t address, struct hl_table_symbol *out)
{
	struct hl_unwind_tables *tables = hl_object_unwind_tables(object);
	struct hl_unwind_entry entry;
	if (!tables || !hl_unwind_tables_entry(tables, (struct hl_elf_vaddr){ address }, &entry))
		return false;
	*out = (struct hl_table_symbol){ entry.start.v, entry.is_signal_frame ? SIGNAL_FRAME_NAME : NULL,
					 (uint32_t)HL_MIN(entry.end.v - entry.start.v, UINT32_MAX) };
	return true;
}

/* In a stripped file, the static functions that follow a label have no symbols to end it. So it ends with
 * its own unwind entry; or else with its last instruction, or where the next entry begins. */
static uint32_t measure_label(struct hl_object *object, const struct hl_table_symbol *label)
{
	struct hl_table_symbol entry;
	if (find_unwind_entry(object, label->start, &entry))
		return (uint32_t)HL_MIN(label->size, entry.start + entry.size - label->start);
	uint32_t room = label->size;
	if (object->image->status.is_stripped)
		room = hl_elf_reachable_size(object->elf, (struct hl_elf_vaddr){ label->start }, room);
	for (uint32_t size = 1; size < HL_MIN(room, MAX_LABEL_PROBED); size += LABEL_PROBE_STEP)
		if (find_unwind_entry(object, label->start + size, &entry))
			return (uint32_t)HL_MIN(size, entry.start - label->start);
	return room;
}

static uint32_t size_of(struct hl_object *object, const struct hl_table_symbol *symbol)
{
	uint32_t *size = symbol->is_label ? hl_map_insert(&object->label_sizes, symbol->start) : NULL;
	if (size && !*size)
		*size = measure_label(object, symbol);
	return size ? *size : symbol->size;
}

static bool find_nameless(struct hl_object *object, struct hl_elf_vaddr vaddr, struct hl_table_symbol *out)
{
	if (find_unwind_entry(object, vaddr.v, out))
		return true;
	if (!hl_elf_find_sigreturn(object->elf, vaddr, out))
		return false;
	out->name = SIGNAL_FRAME_NAME;
	return true;
}

static bool find_function(struct hl_object *object, struct hl_elf_vaddr vaddr, struct hl_table_symbol *out)
{
	if (vaddr.v >= object->plt.start.v && vaddr.v < object->plt.end.v &&
	    hl_plt_holds(object->elf, vaddr) && need(object, STUBS) &&
	    hl_symbols_find(&object->stubs, vaddr.v, out))
		return true;
	need(object, FUNCTIONS);
	if (hl_symbols_find(&object->functions, vaddr.v, out)) {
		out->size = size_of(object, out);
		if (vaddr.v - out->start < out->size)
			return true;
	}
	if (!find_nameless(object, vaddr, out))
		return false;
	out->is_undivided = hl_symbols_leave_free(&object->functions, out->start, out->size);
	return true;
}

static bool publish(struct hl_object *object, const struct hl_table_symbol *symbol, struct hl_symbol *out)
{
	*out = (struct hl_symbol){
		.name = symbol->name && *symbol->name ? symbol->name : NULL,
		.size = symbol->size,
		.is_ifunc = symbol->is_ifunc,
		.is_undivided = symbol->is_undivided && (symbol->start >= object->plt.end.v ||
							 symbol->start + symbol->size <= object->plt.start.v),
	};
	return hl_image_offset(object->image, (struct hl_elf_vaddr){ symbol->start }, &out->start);
}

bool hl_object_symbol(struct hl_object *object, struct hl_file_off offset, struct hl_symbol *out)
{
	struct hl_elf_vaddr vaddr;
	struct hl_table_symbol symbol;
	return object && hl_image_vaddr(object->image, offset, &vaddr) &&
	       find_function(object, vaddr, &symbol) && publish(object, &symbol, out);
}

struct walk {
	struct hl_object *object;
	hl_symbol_visitor *visit;
	void *context;
};

static bool visit_name(void *context, const struct hl_table_symbol *found)
{
	const struct walk *walk = context;
	struct hl_symbol symbol;
	if (!publish(walk->object, found, &symbol) || !symbol.name)
		return true;
	symbol.size = size_of(walk->object, found);
	return walk->visit(walk->context, &symbol);
}

void hl_object_each_name(struct hl_object *object, struct hl_file_off from, hl_symbol_visitor *visit,
			 void *context)
{
	struct hl_elf_vaddr vaddr = { 0 };
	if (need(object, FUNCTIONS) && (!from.v || hl_image_vaddr(object->image, from, &vaddr)))
		hl_symbols_each(&object->functions, vaddr.v, visit_name,
				&(struct walk){ object, visit, context });
}

bool hl_object_address_of(struct hl_object *object, const char *name, struct hl_elf_vaddr *out)
{
	struct hl_symtab table = object ? full_table(object) : (struct hl_symtab){ 0 };
	for (size_t i = table.count; i--;) { /* the global symbols are last */
		struct hl_elf_symbol symbol = hl_symtab_at(&table, i);
		if (symbol.name && hl_equal(symbol.name, name)) {
			out->v = symbol.value;
			return true;
		}
	}
	return false;
}

struct hl_source_frames hl_object_frames(struct hl_object *object, struct hl_file_off offset)
{
	struct hl_source_frames frames = { 0 };
	struct hl_elf_vaddr vaddr;
	if (!object || !hl_image_vaddr(object->image, offset, &vaddr))
		return frames;
	if (hl_object_dwarf(object))
		frames = hl_dwarf_frames(object->dwarf, vaddr);
	if (!frames.count && need(object, GO_TABLE) && object->go_table)
		frames = hl_go_frames(object->go_table, vaddr);
	return frames;
}

struct hl_bytes hl_object_code(struct hl_object *object, struct hl_file_off offset, uint64_t size)
{
	struct hl_elf_vaddr vaddr;
	if (!object || hl_elf_is_debug_only(object->elf) || !hl_image_vaddr(object->image, offset, &vaddr))
		return (struct hl_bytes){ 0 };
	struct hl_bytes code = hl_elf_bytes_at(object->elf, vaddr);
	code.size = (size_t)HL_MIN(code.size, size);
	return code;
}
