/* The last place to look, and only if the user has set DEBUGINFOD_URLS. The library and its HTTP stack
 * take longer to load than a small report takes to make, so they are loaded here. */
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/dynlib.h"
#include "base/text.h"
#include "binary/find/find.h"

#define DEBUGINFOD_FUNCTIONS(X)      \
	X(debuginfod_begin)          \
	X(debuginfod_end)            \
	X(debuginfod_find_debuginfo) \
	X(debuginfod_find_source) X(debuginfod_find_executable) X(debuginfod_set_progressfn)
HL_DYNLIB_DEFINE(libdebuginfod, HL_SONAME_DEBUGINFOD, DEBUGINFOD_FUNCTIONS)

/* How long a server may send nothing. The library's own 90 s look like a hang. */
enum { DEFAULT_TIMEOUT_SECONDS = 10 };

struct download {
	const struct hl_notifier *notifier;
	const char *task;
	uint64_t timeout, deadline; /* nanoseconds; no timeout if 0 */
	long done;
	bool timed_out;
};

static uint64_t timeout_seconds(void)
{
	uint64_t seconds;
	const char *setting = getenv(DEBUGINFOD_TIMEOUT_ENV_VAR);
	return setting && hl_parse_unsigned(setting, 10, &seconds) ? seconds : DEFAULT_TIMEOUT_SECONDS;
}

/* The callback is given only the client, and asking that for our data takes a loaded function. */
static _Thread_local struct download *current_download;

static int on_progress(debuginfod_client *client, long done, long total)
{
	struct download *download = current_download;
	uint64_t now = hl_clock_ns(CLOCK_MONOTONIC);
	if (done != download->done)
		download->deadline = now + download->timeout;
	download->done = done;
	download->timed_out = download->timeout && now > download->deadline;
	hl_progress(download->notifier, download->task, (uint64_t)HL_MAX(done, 0),
		    (uint64_t)HL_MAX(total, 0));
	return download->timed_out;
}

/* What to download: a source file if `source` is not NULL. */
struct request {
	struct hl_image *image;
	struct hl_build_id id;
	bool wants_debug_file;
	const char *source;
};

static int ask(const struct libdebuginfod *library, debuginfod_client *client, const struct request *request,
	       char **path)
{
	const struct hl_build_id *id = &request->id;
	if (request->source)
		return library->debuginfod_find_source(client, id->bytes, id->size, request->source, path);
	return (request->wants_debug_file
			? library->debuginfod_find_debuginfo
			: library->debuginfod_find_executable)(client, id->bytes, id->size, path);
}

/* The file's place in the library's cache, to free. */
static struct hl_error *fetch(struct request request, char **path)
{
	struct libdebuginfod library;
	HL_TRY(libdebuginfod_load(&library));
	HL_AUTO_FREE char *task =
		hl_format("Downloading %s%s", request.wants_debug_file ? "the debug file of " : "",
			  request.source ?: request.image->info.short_name);
	HL_TRY_ALLOC(task);
	debuginfod_client *client = library.debuginfod_begin();
	HL_TRY_ALLOC(client);

	struct download download = { request.image->images->options.notifier, task,
				     timeout_seconds() * HL_NS_PER_SECOND, .done = -1 };
	current_download = &download;
	library.debuginfod_set_progressfn(client, on_progress);
	int result;
	do
		result = ask(&library, client, &request, path);
	while (result == -ENOENT && !download.timed_out && hl_build_id_drop_padding(&request.id));
	library.debuginfod_end(client);
	current_download = NULL;
	hl_progress(download.notifier, NULL, 0, 0);

	if (result < 0)
		return hl_error_os(download.timed_out ? ETIMEDOUT : -result, "debuginfod");
	close(result);
	return NULL;
}

/* NULL if no server is to be asked. */
static const char *server_urls(const struct hl_images *images)
{
	const char *urls = getenv(DEBUGINFOD_URLS_ENV_VAR);
	return urls && *urls && !images->options.offline ? urls : NULL;
}

/* A silent server would cost its time-out again for each file. */
static void note_failure(struct hl_images *images, const struct hl_error *error)
{
	if (error->os_error == ETIMEDOUT || error->os_error == ETIME)
		images->debuginfod_is_silent = true;
	if (error->os_error != ENOENT && !atomic_exchange(&images->debuginfod_has_failed, true))
		hl_warn(images->options.notifier, "%s; going on without it", error->message);
}

void hl_search_debuginfod(struct hl_search *search, bool wants_debug_file)
{
	struct hl_images *images = search->image->images;
	const char *urls = server_urls(images);
	if (search->found || !search->build_id || !urls)
		return;
	if (images->debuginfod_is_silent) {
		hl_image_note(search->image, search->is_for_debug_file, urls,
			      "not asked, as it had timed out");
		return;
	}
	HL_AUTO_FREE char *path = NULL;
	HL_OWNED(hl_error) *error =
		fetch((struct request){ search->image, *search->build_id, wants_debug_file }, &path);
	if (!error) {
		hl_search_file(search, path);
		return;
	}
	hl_image_note(search->image, search->is_for_debug_file, urls, hl_describe_refusal(error));
	note_failure(images, error);
}

char *hl_image_download_source(struct hl_image *image, const char *source)
{
	const struct hl_elf *elf = hl_image_elf(image);
	if (!elf || !hl_elf_info(elf)->build_id.size || *source != '/' || !server_urls(image->images) ||
	    image->images->debuginfod_is_silent)
		return NULL;
	char *path = NULL;
	HL_OWNED(hl_error) *error =
		fetch((struct request){ image, hl_elf_info(elf)->build_id, .source = source }, &path);
	if (error)
		note_failure(image->images, error);
	return path;
}
