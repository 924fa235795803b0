#include <errno.h>
#include <unistd.h>

#include "base/intern.h"
#include "base/text.h"
#include "binary/dwarf/dwarf.h"
#include "binary/images.h"
#include "cli/command.h"
#include "view/text/symbolized.h"

enum { MAX_LINE_SIZE = 64 << 10 };

#define BLANKS " \t"

struct settings {
	const char *binary, *symfs;
	bool offsets, json, mangled, no_inlines;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct hl_option options[] = {
	{ 'e', "exe", HL_OPTION_STRING, FIELD(binary), "BINARY", "the binary, as addr2line takes it" },
	{ 0, "offset", HL_OPTION_FLAG, FIELD(offsets), NULL,
	  "the numbers are offsets in the file, not addresses as linked" },
	{ 0, "json", HL_OPTION_FLAG, FIELD(json), NULL, "print one line of JSON for each address" },
	{ 0, "no-inline", HL_OPTION_FLAG, FIELD(no_inlines), NULL,
	  "print only the outermost function, with the innermost line" },
	{ 0, "no-demangle", HL_OPTION_FLAG, FIELD(mangled), NULL,
	  "show C++ and Rust names as they were linked" },
	{ 0, "symfs", HL_OPTION_STRING, FIELD(symfs), "DIR", "look for debug files under DIR" },
	HL_END_OF_LIST,
};

struct binary {
	struct hl_image *image; /* NULL if it could not be opened */
	bool was_explained;
};

struct symbolizer {
	struct hl_cli *cli;
	const struct settings *settings;
	struct hl_images *images;
	struct hl_interner names;
	HL_VEC(struct binary) binaries; /* by the number of their name */
	size_t lines_read;		/* less blank ones and comments */
};

static void symbolizer_deinit(struct symbolizer *symbolizer)
{
	hl_images_destroy(symbolizer->images);
	hl_interner_deinit(&symbolizer->names);
	hl_vec_deinit(&symbolizer->binaries);
}

static struct hl_error *open_binary(struct hl_images *images, const char *name, struct hl_image **out)
{
	struct hl_image_spec spec = { .kind = HL_IMAGE_FILE };
	if (access(name, F_OK) == 0 || !hl_build_id_parse(name, &spec.build_id))
		return hl_images_open(images, name, out);
	struct hl_image *image = NULL;
	HL_TRY(hl_images_get(images, &spec, &image));
	if (!hl_image_elf(image))
		return hl_error_new(HL_NOT_FOUND, "no file has the name or the build ID %s", name);
	*out = image;
	return NULL;
}

/* A binary that cannot be opened gives an error once, and afterwards has no image. */
static struct hl_error *find_binary(struct symbolizer *symbolizer, const char *name, struct binary **out)
{
	uint32_t number = hl_intern(&symbolizer->names, name, strlen(name));
	bool is_new = number == symbolizer->binaries.count;
	HL_TRY_ALLOC(number != HL_NO_ID &&
		     (!is_new || hl_vec_push(&symbolizer->binaries, (struct binary){ 0 })));
	*out = &symbolizer->binaries.items[number];
	return is_new ? open_binary(symbolizer->images, name, &(*out)->image) : NULL;
}

static void explain_problem(struct symbolizer *symbolizer, struct binary *binary)
{
	const struct hl_dwarf *dwarf = binary->was_explained ? NULL : hl_image_dwarf(binary->image);
	const struct hl_error *problem = dwarf ? hl_dwarf_problem(dwarf) : NULL;
	if (problem) {
		hl_warn(&symbolizer->cli->console.notifier, "%s", problem->message);
		binary->was_explained = true;
	}
}

static struct hl_error *answer(struct symbolizer *symbolizer, const char *name, uint64_t number)
{
	const struct settings *settings = symbolizer->settings;
	struct binary *binary = NULL;
	struct hl_error *error = find_binary(symbolizer, name, &binary);
	if (!binary)
		return error;
	symbolizer->cli->exit_status |= error != NULL;
	hl_warn_error(&symbolizer->cli->console.notifier, error);

	struct hl_image *image = binary->image;
	struct hl_file_off offset = { number };
	bool is_offset = settings->offsets || (image && hl_image_info(image)->kind == HL_IMAGE_MODULE);
	if (image && !is_offset && !hl_image_offset(image, (struct hl_elf_vaddr){ number }, &offset))
		image = NULL;
	struct hl_symbolized_style style = { settings->json, settings->mangled, !settings->no_inlines };
	HL_TRY(hl_symbolized_print(&style, number, image, offset, &symbolizer->cli->console.out));
	if (image)
		explain_problem(symbolizer, binary);
	return NULL;
}

/* "[BINARY] ADDRESS", where the binary's name may hold blanks. */
static struct hl_error *answer_line(struct symbolizer *symbolizer, char *line)
{
	line += hl_byte_order_mark_size(line);
	line += strspn(line, BLANKS);
	char *end = line + strlen(line);
	while (end > line && strchr(BLANKS, end[-1]))
		*--end = 0;
	if (!*line || *line == '#')
		return NULL;
	char *address = end;
	while (address > line && !strchr(BLANKS, address[-1]))
		address--;

	uint64_t number;
	bool may_be_header = symbolizer->lines_read++ == 0;
	if (!hl_parse_unsigned(address, 16, &number)) {
		if (!may_be_header)
			return hl_error_new(HL_CORRUPT,
					    "standard input: '%s' does not end with a hexadecimal address",
					    line);
		hl_console_notice(&symbolizer->cli->console, "skipping '%s' as a header", line);
		return NULL;
	}
	while (address > line && strchr(BLANKS, address[-1]))
		address--;
	*address = 0;
	const char *name = *line ? line : symbolizer->settings->binary;
	if (!name)
		return hl_error_new(HL_USAGE, "no binary was given, as an argument or before the address");
	return answer(symbolizer, name, number);
}

/* Answers are flushed before each wait, so that another program can ask and read in turn. */
static struct hl_error *answer_input(struct symbolizer *symbolizer)
{
	struct hl_out *out = &symbolizer->cli->console.out;
	HL_AUTO_FREE char *buffer = malloc(MAX_LINE_SIZE + 1);
	HL_TRY_ALLOC(buffer);
	for (size_t kept = 0; kept < MAX_LINE_SIZE;) {
		hl_error_destroy(hl_out_flush(out)); /* a failure sticks, and is reported at the end */
		if (out->os_error)
			return NULL;
		ssize_t got = TEMP_FAILURE_RETRY(read(STDIN_FILENO, buffer + kept, MAX_LINE_SIZE - kept));
		if (got < 0)
			return hl_error_os(errno, "standard input");
		char *end = buffer + kept + got;
		*end = 0;
		if (!got)
			return answer_line(symbolizer, buffer);
		char *line = buffer;
		for (char *stop; (stop = line + strcspn(line, "\r\n")) < end; line = stop + 1) {
			*stop = 0;
			HL_TRY(answer_line(symbolizer, line));
		}
		kept = (size_t)(end - line);
		memmove(buffer, line, kept);
	}
	return hl_error_new(HL_LIMIT, "standard input: a line is past the limit of %d KiB",
			    MAX_LINE_SIZE >> 10);
}

static struct hl_error *run(struct hl_cli *cli, void *untyped, char **operands)
{
	struct settings *settings = untyped;
	HL_CLEANUP(symbolizer_deinit) struct symbolizer symbolizer = { cli, settings };
	struct hl_images_options images = { .store = cli->store,
					    .symfs = settings->symfs,
					    .notifier = &cli->console.notifier };
	HL_TRY(hl_images_create(&images, &symbolizer.images));
	if (!settings->binary && *operands)
		settings->binary = *operands++;
	struct binary *binary;
	if (settings->binary)
		HL_TRY(find_binary(&symbolizer, settings->binary, &binary));
	if (!*operands)
		return answer_input(&symbolizer);
	for (; *operands; operands++) {
		uint64_t number;
		if (!hl_parse_unsigned(*operands, 16, &number))
			return hl_error_new(HL_USAGE, "'%s' is not a hexadecimal address", *operands);
		HL_TRY(answer(&symbolizer, settings->binary, number));
	}
	return NULL;
}

const struct hl_command hl_command_symbolize = {
	.name = "symbolize",
	.summary = "Turn addresses into functions, lines and inlined frames",
	.usage = "[OPTIONS] BINARY ADDRESS...\n[OPTIONS] [BINARY] < LINES",
	.description = "BINARY is a path or a build ID, and each ADDRESS is hexadecimal. Prints a line for "
		       "each function that is active there, innermost first.\n"
		       "With no ADDRESS, it reads lines of the form `[BINARY] ADDRESS` from standard input, "
		       "and answers each at once.",
	.examples = "hotline symbolize ./server 0x11a4 0x1230\nName two addresses.\n"
		    "hotline symbolize --offset --json < frames.txt\nName lines of `BUILD-ID OFFSET`, for a "
		    "script.\n",
	.groups = (const struct hl_option_group[]){ { "Options", options, 0 }, HL_END_OF_LIST },
	.takes_operands = true,
	.takes_files = true,
	.settings_size = sizeof(struct settings),
	.run = run,
};
