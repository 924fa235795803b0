#include "perfdata/tracing.h"

#include "base/text.h"
#include "perfdata/put.h"

static const char magic[] = "\x17\x08\x44tracing";
enum { MAGIC_SIZE = sizeof magic - 1 };

void hl_tracing_deinit(struct hl_tracing *tracing)
{
	hl_vec_deinit(&tracing->formats);
}

/* A length of `length_size` bytes, then that much text. */
static struct hl_bytes read_text(struct hl_cursor *c, size_t length_size)
{
	struct hl_cursor text = hl_read_part(c, hl_read_word(c, length_size));
	return (struct hl_bytes){ text.at, text.left };
}

static struct hl_bytes read_named_text(struct hl_cursor *c, const char *name)
{
	if (!hl_equal(hl_read_string(c), name))
		hl_cursor_fail(c);
	return read_text(c, sizeof(uint64_t));
}

static struct hl_error *read_formats(struct hl_cursor *c, const char *system, struct hl_tracing *out)
{
	for (uint32_t count = hl_read_u32(c); count && !c->overrun; count--) {
		struct hl_tracepoint_format format = { system, read_text(c, sizeof(uint64_t)) };
		if (format.text.size)
			HL_TRY_ALLOC(hl_vec_push(&out->formats, format));
	}
	return NULL;
}

struct hl_error *hl_tracing_parse(struct hl_bytes data, struct hl_tracing *out)
{
	if (data.size < MAGIC_SIZE || memcmp(data.data, magic, MAGIC_SIZE) != 0)
		return hl_error_new(HL_CORRUPT, "the tracepoint formats are missing");
	struct hl_cursor c = hl_cursor_over(data.data + MAGIC_SIZE, data.size - MAGIC_SIZE, false);
	hl_read_string(&c); /* the version: later ones only append */
	c.big_endian = out->big_endian = hl_read_u8(&c);
	out->long_size = hl_read_u8(&c);
	out->page_size = hl_read_u32(&c);
	out->header_page = read_named_text(&c, "header_page");
	out->header_event = read_named_text(&c, "header_event");
	HL_TRY(read_formats(&c, "ftrace", out));
	for (uint32_t systems = hl_read_u32(&c); systems && !c.overrun; systems--)
		HL_TRY(read_formats(&c, hl_read_string(&c), out));
	out->kallsyms = read_text(&c, sizeof(uint32_t));
	out->printk_formats = read_text(&c, sizeof(uint32_t));
	return c.overrun ? hl_error_new(HL_CORRUPT, "the tracepoint formats are damaged") : NULL;
}

static void put_text(struct hl_put put, size_t length_size, struct hl_bytes text)
{
	if (length_size == sizeof(uint32_t))
		hl_put_u32(put, (uint32_t)text.size);
	else
		hl_put_u64(put, text.size);
	hl_out_bytes(put.out, text.data, text.size);
}

void hl_tracing_encode(const struct hl_tracing *tracing, struct hl_out *out)
{
	struct hl_put put = { out, tracing->big_endian };
	hl_out_bytes(out, magic, MAGIC_SIZE);
	hl_put_string(put, "0.6");
	hl_out_char(out, tracing->big_endian);
	hl_out_char(out, (char)tracing->long_size);
	hl_put_u32(put, tracing->page_size);
	hl_put_string(put, "header_page");
	put_text(put, sizeof(uint64_t), tracing->header_page);
	hl_put_string(put, "header_event");
	put_text(put, sizeof(uint64_t), tracing->header_event);

	/* A system may be listed many times, so each format has an entry of its own, ftrace's too. */
	hl_put_u32(put, 0);
	hl_put_u32(put, (uint32_t)tracing->formats.count);
	hl_vec_foreach (format, &tracing->formats) {
		hl_put_string(put, format->system);
		hl_put_u32(put, 1);
		put_text(put, sizeof(uint64_t), format->text);
	}
	put_text(put, sizeof(uint32_t), tracing->kallsyms);
	put_text(put, sizeof(uint32_t), tracing->printk_formats);
	hl_put_u64(put, 0); /* saved command names, which COMM records make needless */
}

/* The rest of the next line, which must begin with `label`. */
static struct hl_bytes read_line(struct hl_cursor *c, const char *label)
{
	const uint8_t *start = hl_read_bytes(c, strlen(label));
	const uint8_t *end =
		start && memcmp(start, label, strlen(label)) == 0 ? memchr(c->at, '\n', c->left) : NULL;
	if (!end) {
		hl_cursor_fail(c);
		return (struct hl_bytes){ 0 };
	}
	size_t size = (size_t)(end - c->at);
	return (struct hl_bytes){ hl_read_bytes(c, size + 1), size };
}

bool hl_tracepoint_identify(const struct hl_tracepoint_format *format, struct hl_bytes *name, uint64_t *id)
{
	struct hl_cursor c = hl_cursor_over(format->text.data, format->text.size, false);
	*name = read_line(&c, "name: ");
	struct hl_bytes digits = read_line(&c, "ID: ");
	char number[sizeof "18446744073709551615"] = "";
	if (c.overrun || digits.size >= sizeof number)
		return false;
	memcpy(number, digits.data, digits.size);
	return hl_parse_unsigned(number, 10, id);
}
