#include "import/input.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/text.h"

enum {
	BLOCK_SIZE = 256 << 10,
	MAX_LINE_MIB = 16,
	MAX_WHOLE_MIB = 512,
	MAX_COMPLAINTS = 10,
};

static struct hl_error *read_block(struct hl_import_input *input)
{
	struct hl_out *buffer = &input->buffer;
	if (input->consumed) {
		buffer->size -= input->consumed;
		memmove(buffer->data, buffer->data + input->consumed, buffer->size);
		input->consumed = 0;
	}
	char *block = hl_out_claim(buffer, BLOCK_SIZE);
	HL_TRY_ALLOC(block);
	int size = gzread(input->file, block, BLOCK_SIZE);
	int status;
	gzerror(input->file, &status);
	if (status == Z_ERRNO)
		return hl_error_os(errno, "cannot read");
	if (status != Z_OK)
		return hl_error_new(HL_CORRUPT, "its gzip data is %s",
				    status == Z_BUF_ERROR ? "cut short" : "damaged");
	buffer->size -= BLOCK_SIZE - (size_t)size;
	input->has_ended = size < BLOCK_SIZE;
	HL_TRY_ALLOC(hl_out_string(buffer));
	return NULL;
}

struct hl_error *hl_import_input_init(struct hl_import_input *input, int fd)
{
	input->file = gzdopen(fd, "rb");
	if (!input->file) {
		close(fd);
		return hl_error_nomem();
	}
	HL_TRY(read_block(input));
	input->consumed = hl_byte_order_mark_size(input->buffer.data);
	return NULL;
}

void hl_import_input_deinit(struct hl_import_input *input)
{
	if (input->file)
		gzclose(input->file);
	hl_out_deinit(&input->buffer);
	hl_out_deinit(&input->complaints);
}

struct hl_bytes hl_import_input_peek(const struct hl_import_input *input)
{
	return (struct hl_bytes){ (const uint8_t *)input->buffer.data + input->consumed,
				  input->buffer.size - input->consumed };
}

struct hl_error *hl_import_input_load(struct hl_import_input *input)
{
	while (!input->has_ended) {
		if (input->buffer.size > (size_t)MAX_WHOLE_MIB << 20)
			return hl_error_new(HL_LIMIT, "it unpacks to more than the limit of %d MiB",
					    MAX_WHOLE_MIB);
		HL_TRY(read_block(input));
	}
	return NULL;
}

/* Reads until the buffer holds a whole line and the byte after it, which tells CR from CR LF. */
static struct hl_error *measure_line(struct hl_import_input *input, size_t *length)
{
	for (*length = 0;;) {
		*length += strcspn(input->buffer.data + input->consumed + *length, "\r\n");
		if (input->has_ended || input->consumed + *length + 1 < input->buffer.size)
			return NULL;
		if (*length > (size_t)MAX_LINE_MIB << 20)
			return hl_error_new(HL_LIMIT, "line %" PRIu64 " is longer than the limit of %d MiB",
					    input->line_number, MAX_LINE_MIB);
		HL_TRY(read_block(input));
	}
}

struct hl_error *hl_import_input_line(struct hl_import_input *input, char **out)
{
	size_t length = 0;
	while (!length && !(input->has_ended && input->consumed == input->buffer.size)) {
		input->line_number++;
		HL_TRY(measure_line(input, &length));
		char *line = *out = input->buffer.data + input->consumed;
		input->consumed += length;
		if (input->consumed < input->buffer.size) {
			if (!line[length])
				return hl_error_new(HL_CORRUPT,
						    "line %" PRIu64 " holds a NUL byte, so it is not text",
						    input->line_number);
			input->consumed += line[length] == '\r' && line[length + 1] == '\n' ? 2 : 1;
		}
		while (length && isspace((unsigned char)line[length - 1]))
			length--;
		line[length] = '\0';
	}
	if (!length)
		*out = NULL;
	return NULL;
}

void hl_import_input_reject(struct hl_import_input *input, const char *expected)
{
	if (input->bad_lines++ >= MAX_COMPLAINTS)
		return;
	hl_out_printf(&input->complaints, "line %" PRIu64 ": expected %s", input->line_number, expected);
	hl_out_char(&input->complaints, '\0');
}

struct hl_error *hl_import_input_finish(struct hl_import_input *input, bool has_result)
{
	const char *first = hl_out_string(&input->complaints);
	HL_TRY_ALLOC(first);
	if (!has_result && input->bad_lines)
		return hl_error_new(HL_CORRUPT,
				    "this text is not a recording, folded stacks or script output: %s",
				    first);
	if (!has_result)
		return hl_error_new(HL_CORRUPT, "it holds no samples");
	for (const char *complaint = first; *complaint; complaint += strlen(complaint) + 1)
		hl_warn(input->notifier, "%s: %s; skipped", input->path, complaint);
	if (input->bad_lines > MAX_COMPLAINTS)
		hl_warn(input->notifier, "%s: %" PRIu64 " more lines could not be read", input->path,
			input->bad_lines - MAX_COMPLAINTS);
	return NULL;
}
