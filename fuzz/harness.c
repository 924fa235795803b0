#include "harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"

enum { PRIVATE_FOLDER = 0700, PRIVATE_FILE = 0600, OPEN_FOLDERS = 16 };

static char *scratch;
static bool is_trial;
static struct hl_arena strings;
static volatile size_t sink;

void fuzz_fail(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
	abort();
}

bool fuzz_succeeds(struct hl_error *error)
{
	if (!error)
		return true;
	FUZZ_CHECK(error->code != HL_NOMEM && strlen(error->message) > 0);
	hl_error_destroy(error);
	return false;
}

void fuzz_read_text(const char *text)
{
	if (text)
		sink = strlen(text);
}

void fuzz_read_bytes(struct hl_bytes bytes)
{
	if (bytes.size)
		sink = bytes.data[0] + bytes.data[bytes.size - 1];
}

const char *fuzz_path(const char *name)
{
	const char *path = hl_arena_printf(&strings, "%s/%s", scratch, name);
	FUZZ_CHECK(path);
	return path;
}

const char *fuzz_file(const char *name, struct hl_bytes contents)
{
	const char *path = fuzz_path(name);
	if (strchr(name, '/')) {
		const char *folder = hl_arena_copy(&strings, path, (size_t)(hl_base_name(path) - path));
		FUZZ_CHECK(folder && fuzz_succeeds(hl_make_directories(folder, PRIVATE_FOLDER)));
	}
	HL_AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, PRIVATE_FILE);
	FUZZ_CHECK(fd >= 0 && hl_write_all(fd, contents.data, contents.size) == 0);
	return path;
}

static void read_warning(void *context, const char *message)
{
	fuzz_read_text(message);
}

const struct hl_notifier fuzz_notifier = { .warn = read_warning };

void fuzz_command(const char *line)
{
	HL_AUTO_VEC HL_VEC(char *) words = { 0 };
	char *rest = hl_arena_strdup(&strings, line);
	for (char *word; (word = strsep(&rest, " "));)
		FUZZ_CHECK(
			hl_vec_push(&words, hl_starts_with(word, "./") ? (char *)fuzz_path(word + 2) : word));
	FUZZ_CHECK(hl_vec_push(&words, NULL));

	struct hl_cli cli = { .argv = words.items };
	hl_console_init(&cli.console);
	cli.console.notifier = fuzz_notifier;
	fuzz_succeeds(hl_command_run(&cli, words.items));
	fuzz_succeeds(hl_console_finish(&cli.console));
}

bool fuzz_chooses(struct hl_bytes input, size_t index, size_t count)
{
	return index == input.size % count || getenv("FUZZ_EVERY_WAY");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return place->level ? remove(path) : 0;
}

static void remove_scratch(void)
{
	rmdir(scratch);
}

/* hotline tries a tracepoint's format in a copy of the process, whose crash is an answer and no fault. */
static void begin_trial(void)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };
	for (size_t i = 0; i < HL_COUNT_OF(crashes); i++)
		signal(crashes[i], SIG_DFL);
	is_trial = true;
}

void __asan_on_error(void); // NOLINT(bugprone-reserved-identifier)
void __asan_on_error(void)  // NOLINT(bugprone-reserved-identifier)
{
	if (is_trial)
		_exit(EXIT_FAILURE);
}

static void set_up(void)
{
	scratch = hl_format("%s/hotline-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	FUZZ_CHECK(scratch && mkdtemp(scratch));
	atexit(remove_scratch);
	pthread_atfork(NULL, NULL, begin_trial);
	setenv("HOME", scratch, true);
	setenv("TMPDIR", scratch, true);
	unsetenv("DEBUGINFOD_URLS");
	HL_AUTO_CLOSE int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	FUZZ_CHECK(dup2(nowhere, STDOUT_FILENO) == STDOUT_FILENO);
}

/* Descriptors are given out lowest first, so this changes when one is left open. */
static int first_free_descriptor(void)
{
	HL_AUTO_CLOSE int fd = dup(STDOUT_FILENO);
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!scratch)
		set_up();
	int free_descriptor = first_free_descriptor();
	fuzz_one((struct hl_bytes){ data, size });
	FUZZ_CHECK(first_free_descriptor() == free_descriptor);
	if (strings.blocks)
		FUZZ_CHECK(nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0);
	hl_arena_deinit(&strings);
	return 0;
}
