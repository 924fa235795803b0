#include "probe/value/available.h"

#include "probe/value/fetch.h"

/* Of a struct or an array, any part will do. */
static bool is_of_use(struct hl_probe_target *target, const struct hl_site *site,
		      const struct hl_c_object *object)
{
	if (object->type.kind == HL_TYPE_RECORD || object->type.kind == HL_TYPE_ARRAY) {
		for (size_t i = 0; i < object->location.count; i++)
			if (object->location.pieces[i].kind >= HL_PIECE_VALUE)
				return true;
		return false;
	}
	struct hl_fetch fetch;
	HL_OWNED(hl_error) *error =
		hl_fetch_object(target, site, *object, object->type.size > 8 ? "x64" : NULL, &fetch);
	if (error && object->type.kind == HL_TYPE_POINTER) {
		hl_error_destroy(error);
		error = hl_fetch_object(target, site, *object, "u8[1]", &fetch);
	}
	return !error;
}

static int compare_listed(const void *a, const void *b)
{
	return strcmp(((const struct hl_listed_variable *)a)->name,
		      ((const struct hl_listed_variable *)b)->name);
}

struct hl_error *hl_probe_list_variables(struct hl_probe_target *target, const struct hl_site *site,
					 bool with_globals, struct hl_listed_variables *out)
{
	if (!hl_site_function(site))
		return hl_probe_target_lacks_dwarf(target, "a list of variables");
	HL_AUTO_VEC struct hl_variables variables = { 0 };
	HL_TRY(hl_variables_in_scope(site, &variables));
	if (with_globals)
		HL_TRY(hl_variables_of_unit(target, site, &variables));
	hl_vec_foreach (variable, &variables.all) {
		struct hl_c_object object = { .type = hl_type_of(&variable->die) };
		HL_TRY(hl_variable_locate(target, site, variable, &object.location));
		if (!is_of_use(target, site, &object))
			continue;
		HL_AUTO_OUT struct hl_out text = { 0 };
		hl_type_write_declared(&text, &variable->die);
		HL_TRY_ALLOC(hl_out_string(&text));
		struct hl_listed_variable listed = { variable->name,
						     hl_arena_strdup(&target->arena, text.data) };
		HL_TRY_ALLOC(listed.type && hl_vec_push(&out->all, listed));
	}
	hl_vec_sort(&out->all, compare_listed);
	return NULL;
}
