#include "view/json.h"

#include "base/text.h"

enum { PERCENT_DIGITS = 6 };

static int write_chunk(const char *chunk, size_t size, void *out)
{
	hl_out_bytes(out, chunk, size);
	return 0;
}

struct hl_error *hl_json_write(json_t *value, size_t flags, struct hl_out *out)
{
	int status = value ? json_dump_callback(value, write_chunk, out,
						flags | JSON_REAL_PRECISION(PERCENT_DIGITS))
			   : -1;
	json_decref(value);
	HL_TRY_ALLOC(status == 0);
	return NULL;
}

json_t *hl_json_text(const char *raw)
{
	if (!raw)
		return json_null();
	HL_AUTO_OUT struct hl_out escaped = { 0 };
	hl_out_text(&escaped, raw);
	return json_string(hl_out_string(&escaped));
}
